// The fuzzy index, which assembly/indexes/fuzzy builds on a hash index of all the keys.
import { DEFAULT_MIN_CONFIDENCE, type LevelPlan } from '../job/plan.ts';
import { NO_LIMIT } from '../kernel/columns.ts';
import { FUZZY, type FuzzyHandle, INDEX, INDEX_FUZZY, type TableHandle } from '../kernel/generated.ts';
import { startOf } from '../kernel/kernel.ts';
import { type FieldsOf, Scope } from '../kernel/scope.ts';
import { checkCacheSize } from './full.ts';
import type { LoadContext, Loaded } from './index.ts';
import { makingProber } from './index.ts';
import type { Layout } from './layout.ts';

/** The least score that passes. The margin is for thresholds such as 0.07, which a double holds as a little more. */
const inThousandths = (threshold = 0): number => Math.ceil(threshold * 1000 - 1e-6);

/** `minSimilarities` are for the whole, and then for each fuzzy key. The index lasts as long as the scope. */
export function newFuzzy(
  scope: Scope,
  fields: Partial<FieldsOf<typeof FUZZY>>,
  minSimilarities: (number | undefined)[],
): FuzzyHandle {
  const { call } = scope.kernel;
  const thresholds = new Uint8Array(Uint32Array.from(minSimilarities, (least) => inThousandths(least)).buffer);
  const fuzzy = scope.create(FUZZY, {
    ...fields,
    fuzzyCells: minSimilarities.length - 1,
    minSimilarities: startOf(scope.keep(thresholds)),
  });
  const keyCount = call.numberKeys(fuzzy);
  scope.onFree(() => call.releaseFuzzy(fuzzy));
  for (let number = 0; number < keyCount; number++) call.countGrams(fuzzy, number);
  call.placePostings(fuzzy);
  for (let number = 0; number < keyCount; number++) call.postGrams(fuzzy, number);
  return fuzzy;
}

export async function fuzzyIndex(
  hashed: Loaded,
  plan: LevelPlan,
  layout: Layout,
  context: LoadContext,
): Promise<Loaded> {
  const { kernel } = context;
  const { minConfidence = DEFAULT_MIN_CONFIDENCE, minSimilarity, maxMatches = 1, decisions } = plan.fuzzy ?? {};
  const scope = new Scope(kernel);
  const rows = hashed.index.rows as TableHandle;
  const settled =
    decisions && (await (await import('./decisions.ts')).readDecisions(decisions, rows, plan, layout, context));
  const fields = {
    ...{ rows, decisions: settled?.table, equalCells: plan.keys.length, minConfidence: inThousandths(minConfidence) },
    repeats: kernel.read(INDEX, hashed.index.begin(scope).handle, 'repeats'),
    mostKeys: maxMatches,
    mostRows: plan.wantsRepeats ? NO_LIMIT : maxMatches,
  };
  const fuzzy = newFuzzy(scope, fields, [minSimilarity, ...(plan.search?.keys ?? []).map((key) => key.minSimilarity)]);
  const bytes = hashed.index.bytes + kernel.read(FUZZY, fuzzy, 'totalBytes');
  checkCacheSize(plan, layout, bytes);
  const warnings = [...hashed.warnings, ...(settled?.warnings ?? [])];
  return {
    ...hashed,
    warnings,
    index: { rows, bytes, begin: (run) => makingProber(run, rows, { kind: INDEX_FUZZY, fuzzy }) },
  };
}
