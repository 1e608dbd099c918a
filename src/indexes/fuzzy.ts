// The fuzzy index, which assembly/indexes/fuzzy builds on a hash index of all the keys.

import { DEFAULT_MIN_CONFIDENCE, type LevelPlan } from '../job/plan.ts';
import { NO_LIMIT } from '../kernel/columns.ts';
import { FUZZY, INDEX, INDEX_FUZZY, type TableHandle } from '../kernel/generated.ts';
import { Scope } from '../kernel/scope.ts';
import { readDecisions } from './decisions.ts';
import { checkCacheSize, inThousandths, newFuzzy } from './full.ts';
import { type LoadContext, type Loaded, makingProber } from './index.ts';
import type { Layout } from './layout.ts';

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
  const settled = decisions && (await readDecisions(decisions, rows, plan, layout, context));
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
