// A fuzzy lookup's `decisions`: a file of settled pairs, with the input's key columns and then the reference's, each in
// the order of `on`.

import { advice, option } from '../base/advice.ts';
import { errorAt, nameOf } from '../base/errors.ts';
import { UNESCAPED } from '../base/formulas.ts';
import { type Warning, warningOf } from '../base/report.ts';
import { counted, lineOfFile, quote, quoteAll, quoteKey } from '../base/wording.ts';
import { openTable } from '../formats/open-table.ts';
import type { OpenTable } from '../formats/table.ts';
import { indexesOf, looseName } from '../job/find-column.ts';
import { allKeysOf } from '../job/keys.ts';
import type { LevelPlan } from '../job/plan.ts';
import type { FileOptions } from '../job/schema.ts';
import { packCells, unpackCells } from '../kernel/cells.ts';
import { entriesOf, entryAt, originalKeyAt } from '../kernel/entries.ts';
import { ENTRY, type EntryHandle, type TableHandle } from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { build } from './build.ts';
import { placed } from './duplicates.ts';
import type { LoadContext } from './index.ts';
import { type KeyLayout, type Layout, normalizerFor } from './layout.ts';
import { wantAll } from './open-reference.ts';

interface Decisions {
  /** Input keys, each with the reference's entry that it was settled on, or 0, as its line. */
  table: TableHandle;
  warnings: Warning[];
}

/** The file as a reference whose key is both sides of a pair, so that each side is derived and folded as in a run. */
function pairLayout(layout: Layout): { keys: KeyLayout[]; names: string[] } {
  const keys = allKeysOf(layout);
  const names: string[] = [];
  function side(columns: 'inputs' | 'references'): KeyLayout[] {
    const positions = new Map<KeyLayout, number[]>();
    for (const key of keys.toSorted((one, other) => one.plan.position - other.plan.position)) {
      positions.set(
        key,
        key.plan[columns].map((name) => names.push(name) - 1),
      );
    }
    return keys.map((key) => ({
      ...key,
      cellSteps: [{ pattern: UNESCAPED.source }],
      indexes: positions.get(key) as number[],
    }));
  }
  const inputs = side('inputs').map(({ plan, type, indexes, ...key }) => {
    const column = { name: names[indexes[0]] };
    const referenceNormalizer = normalizerFor(plan, type, column, plan.inputFormat);
    return { ...key, plan, type, indexes, column, steps: plan.inputSteps, referenceNormalizer };
  });
  return { keys: [...inputs, ...side('references')], names };
}

function settle(kernel: Kernel, pairs: TableHandle, rows: TableHandle, layout: Layout, read: OpenTable): Decisions {
  const { call } = kernel;
  const keyCount = allKeysOf(layout).length;
  const table = call.newTable();
  /** By decision, since a later line replaces an earlier one. */
  const stale = new Map<EntryHandle, EntryHandle>();
  for (const pair of entriesOf(kernel, pairs)) {
    const cells = unpackCells(entryAt(kernel, pair).key);
    const isRejected = cells.slice(keyCount + layout.keys.length).every((cell) => !cell);
    const row = isRejected ? 0 : call.findEntry(rows, kernel.send(packCells(cells.slice(keyCount))));
    const decision = call.findOrAddEntry(table, kernel.send(packCells(cells.slice(0, keyCount))), 0, 0);
    kernel.write(ENTRY, decision, { line: row >>> 0 });
    if (row || isRejected) stale.delete(decision);
    else stale.set(decision, pair);
  }
  const [example] = Array.from(stale.values(), (pair) => originalKeyAt(kernel, pair));
  call.freeTable(pairs);
  if (!example) return { table, warnings: [] };
  const such = `${quoteKey(example.key.slice(keyCount))} (line ${lineOfFile(placed(read, example))})`;
  const message = advice`In the ${option('decisions')}, ${counted(stale.size, 'pair')} ${stale.size === 1 ? 'names' : 'name'} a key that ${nameOf(layout.origin)} does not have, such as ${such}. Their rows miss until that is mended.`;
  return { table, warnings: [warningOf('stale_decisions', layout.origin, message)] };
}

/** A file that was typed without a header would lose its first pair unseen. */
function headerWarnings({ columns, origin }: OpenTable, names: string[]): Warning[] {
  const header = columns.map(({ name }) => name);
  if (header.length === 0 || header.some((name) => indexesOf(name, names).length > 0)) return [];
  const message = advice`The first line of the ${option('decisions')}, ${quoteAll(header)}, was read as a header and not as a pair. A header that names ${quoteAll(names)} leaves no doubt.`;
  return [warningOf('skipped_lines', origin, message)];
}

export async function readDecisions(
  file: FileOptions,
  rows: TableHandle,
  plan: LevelPlan,
  layout: Layout,
  context: LoadContext,
): Promise<Decisions> {
  const { kernel, use, signal } = context;
  const { keys, names } = pairLayout(layout);
  const origin = { role: 'decisions', lookup: plan.name };
  const table = await openTable(
    { skipLines: 0, ...file },
    { ...wantAll(origin), headerNames: names, kernel, use, signal },
  );
  try {
    if (table.columns.length < names.length && table.columns.length > 0) {
      const problem = advice`${option('decisions')} need ${names.length} columns, the input's keys and then the reference's: ${names.map(quote).join(', ')}.`;
      throw errorAt('invalid_file', table.origin, problem);
    }
    const header = table.columns.map(({ name }) => looseName(name));
    const named = names.map((name) => header.indexOf(looseName(name)));
    // Where the header tells the columns apart, their order does not matter.
    const isNamed = !named.includes(-1) && new Set(named).size === names.length;
    if (isNamed) for (const key of keys) key.indexes = key.indexes.map((index) => named[index]);
    const pairs = kernel.call.newTable();
    const builder = {
      plan: { ...plan, nullsMatch: true },
      layout: { origin: table.origin, keys, values: [] },
      table: () => pairs,
      keepUp() {},
    };
    if (table.columns.length > 0) await build(table, [builder], { ...context, onProgress: undefined });
    const settled = settle(kernel, pairs, rows, layout, table);
    return { ...settled, warnings: [...table.warnings(), ...headerWarnings(table, names), ...settled.warnings] };
  } finally {
    await table.close();
  }
}
