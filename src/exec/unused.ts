// `unused`: the reference rows whose key no input row matched. The load keeps a copy of every row, also of those that
// no index takes, and each level of a run marks the lines that it finds.
import { pacer, untilAborted } from '../base/abort.ts';
import type { OpenTable } from '../formats/table.ts';
import { VectorScanner } from '../formats/vector-scanner.ts';
import { MatchList, type OutputRows, type Writer } from '../formats/writer.ts';
import type { KeptRows } from '../indexes/index.ts';
import { entryBatches } from '../kernel/entries.ts';
import { LEVEL, REDIRECT, ROUTE_DROP, ROUTE_MATCH, ROUTER, USED_ROWS } from '../kernel/generated.ts';
import type { Pipeline } from './pipeline.ts';

/** The file is written in the input's dialect, like the other outputs, but has none of its columns. */
function withoutColumns(input: OpenTable): OpenTable {
  const csv = input.csv && { ...input.csv, headerBytes: undefined, hasQuotes: true, isSpaced: false };
  return { ...input, columns: [], ownColumns: undefined, csv, json: undefined, native: undefined };
}

/** Has a lookup note what it matches. Gives a function that writes the other rows, and gives their number. */
export function trackUnused(
  pipeline: Pipeline,
  lookup: number,
  newWriter: (rows: OutputRows) => Promise<Writer>,
): (signal: AbortSignal) => Promise<number> {
  const { scope, binding } = pipeline;
  const { kernel } = scope;
  const kept = binding.lookups[lookup].kept as KeptRows;
  const marks = pipeline.levels[lookup]
    .filter(({ level }) => kept.plans.includes(level.plan))
    .map(({ level, handle, prober }) => {
      const bits = scope.allocate((kept.lastLine >>> 3) + 1);
      const used = scope.create(USED_ROWS, { bits });
      kernel.write(LEVEL, handle, { used });
      return { used, index: prober.handle, rows: level.loaded.index.rows };
    });

  return async (signal) => {
    for (const { used, index, rows } of marks) if (rows) kernel.call.markRepeats(used, index, rows);
    const writer = await newWriter({
      scope,
      route: ROUTE_MATCH,
      list: new MatchList(kernel, ROUTE_MATCH),
      input: withoutColumns(binding.input),
      scanner: new VectorScanner(scope, 0, binding.input),
      columns: kept.columns.map((column, index) => ({
        ...column,
        source: { kind: 'value', lookup: 0, index, onMiss: { kind: 'constant', value: null } },
      })),
      valueCounts: [kept.columns.length],
    });
    const router = scope.create(ROUTER);
    const drop = scope.create(REDIRECT, { route: ROUTE_DROP });
    const pace = pacer(signal, () => {});
    const flush = (): Promise<void> => untilAborted(writer.flush() ?? Promise.resolve(), signal);
    await flush();
    for (const count of entryBatches(kernel, kept.table)) {
      for (const { used } of marks) kernel.call.redirectUsed(used, drop, count);
      kernel.call.routeBatch(router, count);
      writer.add();
      await flush();
      await pace();
    }
    if (writer.end) await untilAborted(writer.end(), signal);
    return kernel.read(ROUTER, router, 'match');
  };
}
