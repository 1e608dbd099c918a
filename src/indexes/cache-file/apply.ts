// A cache file settles the keys, types and rule of the lookups that use it. This writes them into those lookups'
// options, before planning, and refuses a job that says otherwise.

import { advice, option, type Wording } from '../../base/advice.ts';
import { invalidJob, nameOf } from '../../base/errors.ts';
import { quote, quoteAll } from '../../base/wording.ts';
import { looseName } from '../../job/find-column.ts';
import { keyOptions, labelOf, ruleOfMatch } from '../../job/keys.ts';
import { cacheOptions, lookupName, newSigner } from '../../job/plan.ts';
import type { FallbackOptions, KeyOptions, LookupOptions, Reference } from '../../job/schema.ts';
import { isSameRule, resolveRule } from '../../keys/rules.ts';
import type { LoadContext } from '../index.ts';
import type { Header } from './header.ts';
import { type OpenCacheFile, openCacheFile } from './read.ts';

type FileKey = Header['keys'][number];

/** A type that the bounds gave stays unstated, so that a job does the same over a file as over its source. */
function wasInferred({ from: { type, format, column }, isStated }: NonNullable<Header['range']>): boolean {
  if (isStated !== undefined) return !isStated;
  return (
    type === 'text' || ((type === 'decimal' || type === 'ip') && format === undefined && column.type === undefined)
  );
}

const isSameList = (left: unknown, right: unknown): boolean =>
  JSON.stringify([left ?? []].flat()) === JSON.stringify([right ?? []].flat());

function settle(level: FallbackOptions, { header, origin }: OpenCacheFile, lookup: string): FallbackOptions {
  function insist(holds: boolean, fact: Wording): void {
    if (holds) return;
    const message = advice`${lookup} contradicts ${nameOf(origin)}, a cache file ${fact}. Change the job, or build the
      file again.`;
    throw invalidJob(message, { ...origin, lookup });
  }

  function settleKey<K extends Pick<KeyOptions, 'type' | 'compare' | 'referenceFormat'>>(given: K, key: FileKey): K {
    const { type = key.type, compare = level.compare ?? key.compare, referenceFormat = key.format } = given;
    const whose = `whose key ${quote(key.column.name)}`;
    insist(type === key.type, advice`${whose} has the ${option('type')} ${key.type}`);
    insist(
      isSameList(referenceFormat, key.format),
      advice`${whose} was read with another ${option('referenceFormat')}`,
    );
    const agrees = isSameRule(compare, key.compare) || (!given.compare && isSameRule(compare, header.compare));
    insist(agrees, `${whose} has the rule ${resolveRule(key.compare).name}`);
    return { ...given, type, referenceFormat };
  }

  const namesOf = ({ column, derived }: FileKey): string[] => derived?.columns ?? [column.name];
  const isNamed = (names: string | string[] = [], key?: FileKey): boolean =>
    isSameList([names].flat().map(looseName), key && namesOf(key).map(looseName));
  const given = (level.on ?? []).map(keyOptions);
  const keysFact = advice`whose keys are ${quoteAll(header.keys.map((key) => labelOf(namesOf(key)))) || 'none'};
    ${option('on')} must cover exactly those`;
  let rule = header.compare;
  const on = header.keys.map((key) => {
    const at = given.findIndex(({ reference }) => isNamed(reference, key));
    insist(at >= 0, keysFact);
    const compare = isSameRule(key.compare, header.compare) ? undefined : key.compare;
    const { match = key.match, referenceTransform = key.derived?.transform, ...rest } = given.splice(at, 1)[0];
    const whose = `whose key ${quote(key.column.name)}`;
    // A fuzzy index is built from the keys as written, so it can serve any text key, under a rule of its own.
    const becomesFuzzy = match === 'fuzzy' && !key.match && key.type === 'text';
    insist(
      becomesFuzzy || (match ?? 'equal') === (key.match ?? 'equal'),
      advice`${whose} has ${option('match', key.match ?? 'equal')}`,
    );
    insist(
      isSameList(referenceTransform, key.derived?.transform),
      advice`${whose} was made with another ${option('referenceTransform')}`,
    );
    // The file holds the key as it was derived.
    if (!becomesFuzzy)
      return { boundary: key.boundary, ...settleKey(rest, key), reference: key.column.name, match, compare };
    rule = level.compare ?? ruleOfMatch(level.on) ?? rule;
    return { ...rest, reference: key.column.name, match };
  });
  insist(given.length === 0, keysFact);
  insist(level.nullKeys !== 'match' || header.nullKeys === 'match', 'that left out the rows with an empty key');

  const { range } = level;
  const stored = header.range;
  const [from, to] = [
    stored?.only === 'to' ? undefined : stored?.from,
    stored?.only === 'from' ? undefined : stored?.to,
  ];
  const ends = Object.entries({ from, to }).flatMap(([end, key]) => (key ? `${end} ${quote(key.column.name)}` : []));
  const rangeFact = stored ? advice`with a ${option('range')} ${ends.join(' ')}` : advice`with no ${option('range')}`;
  insist(isNamed(range?.from, from) && isNamed(range?.to, to), rangeFact);
  return {
    ...level,
    on,
    range: range &&
      stored && {
        ...settleKey(range, stored.from),
        ...(wasInferred(stored) && { type: range.type }),
        toExclusive: range.toExclusive ?? stored.toExclusive,
        // The rows with an empty bound were judged when the file was built.
        emptyBound: range.emptyBound ?? stored.emptyBound ?? 'open',
        offsets: range.offsets ?? stored.offsets,
      },
    compare: rule,
    nullKeys: level.nullKeys ?? header.nullKeys,
    duplicates: level.duplicates ?? header.duplicates,
  };
}

/** Opens each cache file once, and notes it in the context under the one Reference that all its users get. */
export async function applyCacheFiles(lookups: LookupOptions[], context: LoadContext): Promise<LookupOptions[]> {
  const sign = newSigner();
  const shared = new Map<string, Reference>();
  /** The files that some level asks on demand. A fallback inherits its reference and its cache. */
  const asked = new Set<string>();
  for (const lookup of lookups) {
    let { reference, cache } = lookup;
    for (let level: FallbackOptions | undefined = lookup; level; level = level.fallback) {
      ({ reference = reference, cache = cache } = level);
      if (reference.cacheFile && cacheOptions({ cache }).mode !== 'full') asked.add(sign(reference));
    }
  }

  async function apply<T extends FallbackOptions>(level: T, name: string, parent: FallbackOptions = {}): Promise<T> {
    let settled = level;
    if (level.reference?.cacheFile) {
      const reference = shared.get(sign(level.reference)) ?? level.reference;
      shared.set(sign(reference), reference);
      const how = { timeoutSeconds: reference.timeoutSeconds, byRanges: asked.has(sign(reference)) };
      const file =
        context.cacheFiles.get(reference) ?? (await openCacheFile(level.reference.cacheFile, name, context, how));
      context.cacheFiles.set(reference, file);
      settled = { ...level, ...settle({ on: parent.on, range: parent.range, ...level }, file, name), reference };
    }
    if (!level.fallback) return settled;
    const above = { ...parent, ...level };
    const fallback = await apply(level.fallback, name, above);
    // A file's rule is not one that the job stated, so a fuzzy or term fallback keeps its own.
    const compare = fallback.compare ?? (above.compare ? undefined : ruleOfMatch(fallback.on));
    return { ...settled, fallback: { ...fallback, compare } };
  }

  const applied: LookupOptions[] = [];
  for (const [at, lookup] of lookups.entries()) applied.push(await apply(lookup, lookupName(lookup, at)));
  return applied;
}
