// Reads a reference once, into a table for each level that needs one.
import { pacer } from '../base/abort.ts';
import type { Origin } from '../base/errors.ts';
import type { Warning } from '../base/report.ts';
import { withFooterAdvice } from '../formats/footer.ts';
import type { OpenTable } from '../formats/table.ts';
import { allKeysOf } from '../job/keys.ts';
import type { LevelPlan } from '../job/plan.ts';
import { type CellSource, cellAt, Failures, newColumn } from '../kernel/columns.ts';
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
import { type KeyPart, newKey, newNormalizer } from '../keys/key.ts';
import { normalizerOf } from '../keys/normalizer.ts';
import type { LoadContext, Loaded } from './index.ts';
import {
  argumentsOf,
  cellsOf,
  invalidKeyError,
  isBuiltOnHash,
  isEquality,
  type KeyLayout,
  type Layout,
  nonNumberError,
  nullMisses,
  type ReferenceCells,
  textAggregateWarnings,
} from './layout.ts';
import type { BoundSurvey } from './range-type.ts';

/** Builds the index of one level from the rows that are added to its table. */
export interface IndexBuilder {
  plan: LevelPlan;
  layout: Layout;
  onlyKeys?: TableHandle;
  survey?: BoundSurvey;
  /** Set by the build: the values, by position, that have a least and a greatest but are not all numbers. */
  textValues?: Set<number>;
  textWarnings?: Warning[];
  /** The table to add to now. */
  table(): TableHandle;
  /** Called after each batch. */
  keepUp(): Promise<void> | void;
  finish(rowsRead: number): Promise<Loaded> | Loaded;
}

/** What takes the rows, whether or not it makes an index of them. */
export type RowTaker = Omit<IndexBuilder, 'finish'>;

/** Gives the cells of a column of the reference. */
type SourceOf = (index: number) => CellSource;

interface RowSource {
  sourceOf: SourceOf;
  /** In a list of files, it names the one being read. */
  origin?: Origin;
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
  return scope.create(BUILDER, {
    key: newKey(scope, (isBuiltOnHash(layout) ? allKeysOf(layout) : layout.keys).map(parsed)),
    values: asRead(layout.values),
    original: isStoredAsWritten(layout) ? 0 : asRead([...layout.keys, ...bounds]),
    bounds: newKey(scope, bounds.map(parsed)),
    onlyKeys,
    isNumbered,
  });
}

/** Makes a function that looks through a batch for what is no number, in the columns that are aggregated as numbers. */
function numberChecker(scope: Scope, builder: RowTaker, { sourceOf, origin }: RowSource): (rowCount: number) => void {
  const { kernel } = scope;
  const { values } = builder.layout;
  const number = newNormalizer(scope, normalizerOf('decimal'));
  const checked = values.flatMap((value, at) =>
    ['sum', 'min', 'max'].includes(value.options.aggregate ?? '')
      ? [{ at, handle: newColumn(scope, cellsOf(value, sourceOf)) }]
      : [],
  );
  const textValues = new Set<number>();
  const textWarnings: Warning[] = [];
  Object.assign(builder, { textValues, textWarnings });
  return (rowCount) => {
    for (const { at, handle } of checked) {
      const row = textValues.has(at) ? 0 : kernel.call.findNonNumber(handle, number, rowCount);
      if (!row) continue;
      textValues.add(at);
      const cell = cellAt(kernel, handle, row);
      const place = placeOfRow(kernel, row, builder.layout, origin);
      if (values[at].options.aggregate === 'sum') throw nonNumberError(cell, values[at].column.name, place);
      textWarnings.push(...textAggregateWarnings(cell, values[at], place, builder.plan));
    }
  };
}

/** Makes a function that adds the batch now in the kernel to every builder. */
function batchAdder(
  scope: Scope,
  builders: RowTaker[],
  failures: Failures,
  source: RowSource,
): (rowCount: number) => void {
  const handles = builders.map((builder) => newBuilder(scope, builder, failures, source));
  const surveyors = builders.map(({ survey }) => survey?.begin(scope, source.sourceOf, source.origin));
  const checkers = builders.map((builder) => numberChecker(scope, builder, source));
  return (rowCount) => {
    builders.forEach((builder, at) => {
      failures.throwFor(scope.kernel.call.buildBatch(handles[at], builder.table(), rowCount));
      surveyors[at]?.(rowCount);
      checkers[at](rowCount);
    });
  };
}

/** Builds from the entries of a table, as when a cache file is used with other columns than its own. */
export function buildFromEntries(
  kernel: Kernel,
  table: TableHandle,
  builders: IndexBuilder[],
  sourceOf: SourceOf,
): void {
  inScope(kernel, (scope) => {
    const addBatch = batchAdder(scope, builders, new Failures(scope), { sourceOf });
    for (const rowCount of entryBatches(kernel, table)) addBatch(rowCount);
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
    const addBatch = batchAdder(scope, builders, failures, {
      sourceOf: (index) => scanner.source(index),
      origin: table.origin,
      isNumbered: !!table.lines,
    });

    let rows = 0;
    const report = (): void => onProgress?.({ source: 'reference', rows, ...table.position() });
    const pace = pacer(signal, report);
    while (!scanner.isAtEnd) {
      const count = scanner.next(BATCH_ROWS);
      rows += count;
      table.lines?.number(kernel, count);
      if (count > 0) addBatch(count);
      else await scanner.pull();
      for (const builder of builders) await builder.keepUp();
      await pace();
    }
    report();
    return rows;
  } catch (error) {
    throw withFooterAdvice(error, table);
  } finally {
    scope.free();
  }
}

export async function finish(builder: IndexBuilder, rowsRead: number): Promise<Loaded> {
  const loaded = await builder.finish(rowsRead);
  const { textValues, textWarnings = [] } = builder;
  return { ...loaded, textValues, warnings: [...loaded.warnings, ...textWarnings] };
}
