// A full cache that outgrows its memory may be cured by the partial cache, but many lookups cannot use that. Planning
// the job again finds out, so this advice never drifts from the rules that would refuse it.
import { type Advice, advice, naming, option } from '../base/advice.ts';
import { RowmatchError } from '../base/errors.ts';
import type { LoadContext } from '../indexes/index.ts';
import { mapLevels } from '../job/files.ts';
import { allKeysOf } from '../job/keys.ts';
import { cacheOptions, type LevelPlan, planLookups } from '../job/plan.ts';
import type { LookupOptions } from '../job/schema.ts';

const PARTIAL = { option: 'cache', value: 'partial' };
/** The full cache's default rule, which the partial cache must be told to keep. */
const STRICT = { option: 'compare', value: 'strict' };

const inPartialCache = (lookup: LookupOptions): LookupOptions =>
  mapLevels(lookup, (level) => ({ cache: { ...cacheOptions(level), mode: 'partial' } }));

/** What planning cannot know: whether the reference can be asked for keys. */
function canBeAsked(level: LevelPlan, { use, cacheFiles }: LoadContext): boolean {
  const { reference, isLive } = level;
  if (reference.cacheFile) return !!cacheFiles.get(reference)?.pages;
  if (!isLive) return use.some(({ openStore }) => openStore);
  // A source of the caller's own may not take keys, and not every database has the other rules.
  const { database } = reference;
  const isOurs = typeof database === 'string' || (typeof database === 'object' && 'env' in database);
  return isOurs && allKeysOf(level).every(({ rule }) => rule.name === 'strict');
}

function partialCure(lookup: LookupOptions, context: LoadContext): Advice | undefined {
  let levels: LevelPlan[];
  try {
    [{ levels }] = planLookups([inPartialCache({ ...lookup, compare: lookup.compare ?? STRICT.value })]);
  } catch {
    return undefined;
  }
  if (!levels.every((level) => canBeAsked(level, context))) return undefined;
  if (lookup.compare) return option('cache', 'partial');
  return naming('`cache: "partial", compare: "strict"`', PARTIAL, STRICT);
}

/** Adds the advice to an error of memory, if its lookup can take it. An error that names no lookup may be any one's. */
export function withPartialAdvice(error: RowmatchError, lookups: LookupOptions[], context: LoadContext): RowmatchError {
  if (error.cures.some((cure) => cure.value === PARTIAL.value)) return error;
  const isAtFault = ({ name, cache }: LevelPlan): boolean => cache.mode === 'full' && name === (error.lookup ?? name);
  const plans = planLookups(lookups);
  const cures = lookups.filter((_, at) => plans[at].levels.some(isAtFault)).map((each) => partialCure(each, context));
  if (cures.length === 0 || cures.includes(undefined)) return error;
  const { source, lookup, file } = error;
  const message = advice`${error} Or use ${cures[0]}, which holds only the keys in use.`;
  return new RowmatchError(error.code, message, { source, lookup, file });
}
