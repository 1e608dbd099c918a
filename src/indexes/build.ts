// Reads a reference once, into a table for each level that needs one.
import { pacer } from '../base/abort.ts';
import type { Origin } from '../base/errors.ts';
import { withFooterAdvice } from '../formats/footer.ts';
import type { OpenTable } from '../formats/table.ts';
import { allKeysOf } from '../job/keys.ts';
import type { LevelPlan } from '../job/plan.ts';
import { cellAt, Failures, newColumn } from '../kernel/columns.ts';
import { entryBatches } from '../kernel/entries.ts';
import {
  BATCH_ROWS,
  BUILDER,
  type BuilderHandle,
  type KeyPartHandle,
  ROW,
  type RowHandle,
  type TableHandle,
  WINDOW,
} from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { inScope, Scope } from '../kernel/scope.ts';
import { type KeyPart, newKey } from '../keys/key.ts';
import type { Reading } from '../keys/readings.ts';
import { emptyBoundError, watchForFootnote } from './empty-bounds.ts';
import type { LoadContext, Loaded } from './index.ts';
import {
  argumentsOf,
  cellsOf,
  invalidKeyError,
  isBuiltOnHash,
  isEquality,
  type KeyLayout,
  type Layout,
  nullMisses,
  type ReferenceCells,
  withRangeReading,
} from './layout.ts';
import { surveyBounds } from './survey-bounds.ts';
import { type SurveyedRows, surveyValues } from './survey-values.ts';

/** Builds the index of one level from the rows that are added to its table. */
export interface IndexBuilder {
  plan: LevelPlan;
  layout: Layout;
  onlyKeys?: TableHandle;
  /** Set by the build while rows come: what a range may yet turn out to be. */
  possibleRanges?(): Reading[];
  /** Set by the build after the last row. */
  learnt?: Pick<Loaded, 'rangeReading' | 'valueReadings' | 'warnings'>;
  /** The table to add to now. */
  table(): TableHandle;
  /** Called after each batch. */
  keepUp(): Promise<void> | void;
  /** `layout` has the type that the bounds of a range showed. */
  finish(rowsRead: number, layout: Layout): Promise<Loaded> | Loaded;
}

/** What takes the rows, whether or not it makes an index of them. */
export type RowTaker = Omit<IndexBuilder, 'finish'>;

interface RowSource extends SurveyedRows {
  /** The lines of the entries are those that `numberRows` gives. */
  isNumbered?: boolean;
}

function placeOfRow(kernel: Kernel, row: RowHandle, { origin }: Layout, read = origin): Origin & { line: number } {
  return { ...origin, file: read.file, line: kernel.read(ROW, row, 'line') };
}

function isStoredAsWritten(layout: Layout): boolean {
  return isEquality(layout) && layout.keys.every(({ type, plan }) => type === 'text' && plan.rule.name === 'strict');
}

function newBuilder(
  scope: Scope,
  { plan, layout, onlyKeys }: RowTaker,
  failures: Failures,
  { sourceOf, origin, isNumbered }: RowSource,
): BuilderHandle {
  const { kernel } = scope;
  const bounds = argumentsOf(layout);
  const asRead = (columns: ReferenceCells[]): KeyPartHandle | 0 =>
    newKey(
      scope,
      columns.map((cells) => ({ source: cellsOf(cells, sourceOf) })),
    );
  function parsed(key: KeyLayout): KeyPart {
    const {
      type,
      column: { name },
      referenceNormalizer,
    } = key;
    const source = cellsOf(key, sourceOf);
    const column = newColumn(scope, source);
    const onInvalid = failures.add((row) =>
      invalidKeyError(type, name, cellAt(kernel, column, row), placeOfRow(kernel, row, layout, origin)),
    );
    return { source, normalizer: referenceNormalizer, nullMisses: nullMisses(plan, layout, key), onInvalid };
  }
  const { range } = layout;
  const emptyBound = plan.range?.emptyBound;
  // With one bound and no key, the order of the rows tells whether an empty one is meant.
  const refusesNoBounds = range && !emptyBound && (!range.only || layout.keys.length > 0);
  const noBoundsError = (row: RowHandle): Error => emptyBoundError(layout, placeOfRow(kernel, row, layout, origin));
  return scope.create(BUILDER, {
    onNoBounds: refusesNoBounds ? failures.add(noBoundsError) : 0,
    skipsNoBounds: range && emptyBound === 'skip',
    key: newKey(scope, (isBuiltOnHash(layout) ? allKeysOf(layout) : layout.keys).map(parsed)),
    values: asRead(layout.values),
    original: isStoredAsWritten(layout) ? 0 : asRead([...layout.keys, ...bounds]),
    bounds: newKey(scope, bounds.map(parsed)),
    onlyKeys,
    isNumbered,
  });
}

interface BatchAdder {
  /** Adds the batch now in the kernel to every builder. */
  add(rowCount: number): void;
  /** Tells each builder what its columns turned out to hold. */
  end(): void;
}

function batchAdder(scope: Scope, builders: RowTaker[], failures: Failures, source: RowSource): BatchAdder {
  const takers = builders.map((builder) => {
    const { plan, layout } = builder;
    const handle = newBuilder(scope, builder, failures, source);
    const bounds = surveyBounds(scope, plan, layout, source);
    return { builder, handle, bounds, values: surveyValues(scope, plan, layout, source) };
  });
  return {
    add(rowCount) {
      for (const { builder, handle, bounds, values } of takers) {
        failures.throwFor(scope.kernel.call.buildBatch(handle, builder.table(), rowCount));
        bounds?.add(rowCount);
        values.add(rowCount);
        builder.possibleRanges = bounds?.possible;
      }
    },
    end() {
      for (const { builder, bounds, values } of takers) {
        const { reading: rangeReading, warnings = [] } = bounds?.conclude() ?? {};
        builder.learnt = { rangeReading, valueReadings: values.conclude(), warnings };
      }
    },
  };
}

/** Builds from the entries of a table, as when a cache file is used with other columns than its own. */
export function buildFromEntries(
  kernel: Kernel,
  table: TableHandle,
  builders: IndexBuilder[],
  sourceOf: SurveyedRows['sourceOf'],
): void {
  inScope(kernel, (scope) => {
    const adder = batchAdder(scope, builders, new Failures(scope), { sourceOf });
    for (const rowCount of entryBatches(kernel, table)) adder.add(rowCount);
    adder.end();
  });
}

/** Gives the number of rows read. */
export async function build(
  table: OpenTable,
  builders: RowTaker[],
  { kernel, signal, onProgress }: LoadContext,
): Promise<number> {
  const scope = new Scope(kernel);
  try {
    const scanner = table.scan(scope);
    const failures = new Failures(scope);
    kernel.write(WINDOW, scanner.window, { onSurplus: failures.add((row) => scanner.surplusError(row)) });
    const adder = batchAdder(scope, builders, failures, {
      sourceOf: (index) => scanner.source(index),
      origin: table.origin,
      isNumbered: !!table.lines,
    });
    // Only what people write has footnotes.
    const watchers = (table.csv || table.sheets ? builders : [])
      .filter(({ plan: { range }, layout }) => layout.range?.only && !range?.emptyBound && layout.keys.length === 0)
      .map(({ layout }) => watchForFootnote(scope, layout, table, scanner));
    const takers = [adder, ...watchers];

    let rows = 0;
    const report = (): void => onProgress?.({ source: 'reference', rows, ...table.position() });
    const pace = pacer(signal, report);
    while (!scanner.isAtEnd) {
      const count = scanner.next(BATCH_ROWS);
      rows += count;
      table.lines?.number(kernel, count);
      if (count > 0) for (const taker of takers) taker.add(count);
      else await scanner.pull();
      for (const builder of builders) await builder.keepUp();
      await pace();
    }
    for (const taker of takers) taker.end();
    report();
    return rows;
  } catch (error) {
    throw withFooterAdvice(error, table);
  } finally {
    scope.free();
  }
}

export async function finish(builder: IndexBuilder, rowsRead: number): Promise<Loaded> {
  const { rangeReading, valueReadings, warnings = [] } = builder.learnt ?? {};
  const loaded = await builder.finish(rowsRead, withRangeReading(builder.layout, rangeReading));
  return { ...loaded, rangeReading, valueReadings, warnings: [...warnings, ...loaded.warnings] };
}
