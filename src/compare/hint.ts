import type { Kernel } from '../kernel/kernel.ts';
import { inScope } from '../kernel/scope.ts';
import { isFull, type Level } from '../reference/level.ts';
import type { Cell } from '../rows.ts';
import { quoteKey } from '../wording.ts';
import type { KeyForm } from './key-form.ts';
import { findNearMisses } from './near-misses.ts';
import { REASON_WORDS } from './reasons.ts';

export const HINT_SAMPLE_KEYS = 100;
/** Searching a larger reference would slow the run noticeably. */
const HINT_REFERENCE_ROWS = 100_000;
const USE_COMPARE = 'To see whether a looser rule would match, run rowmatch compare, or call compareRules.';

/** A sentence on what would have matched some of these missed keys, if anything would. */
export function hintFor(
  kernel: Kernel,
  { layout, loaded: { cache } }: Level,
  keys: { form: KeyForm }[],
  missed: Cell[][],
): string | undefined {
  if (missed.length === 0 || layout.range || !layout.keys.some(({ type }) => type === 'text')) return undefined;
  if (!isFull(cache) || kernel.call.entryCount(cache.table) > HINT_REFERENCE_ROWS) return USE_COMPARE;
  const found = inScope(kernel, (scope) =>
    findNearMisses(
      scope,
      cache.table,
      layout,
      keys.map(({ form }) => form),
      missed,
    ),
  );

  const votes = (cure?: string): number => found.filter((near) => near?.cure === cure).length;
  const [best] = found.filter((near) => near !== undefined).sort((a, b) => votes(b.cure) - votes(a.cure));
  if (!best) return undefined;
  const reasons = best.reasons.map((reason) => REASON_WORDS[reason]).join(' and ');
  const pair = `${quoteKey(missed[found.indexOf(best)])} differs from the reference's ${quoteKey(best.key)} only in ${reasons}`;
  const reach = missed.length > 1 ? `, and ${votes(best.cure) - 1} more of ${missed.length} missed keys sampled` : '';
  return `${pair}: \`${best.cure}\` would match it${votes(best.cure) > 1 ? reach : ''}.`;
}
