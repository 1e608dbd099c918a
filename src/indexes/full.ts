// The full cache: every row of a reference in the kernel, found by its key or by its range.
import { advice, option } from '../base/advice.ts';
import { nameOf, RowmatchError } from '../base/errors.ts';
import { type Warning, warningOf } from '../base/report.ts';
import { quote } from '../base/wording.ts';
import type { LevelPlan } from '../job/plan.ts';
import {
  duplicatesOf,
  entryBatches,
  entryCount,
  indexTable,
  originalKeyAt,
  overlapsOf,
  tableBytes,
  winnerOf,
} from '../kernel/entries.ts';
import {
  BOUNDS,
  BOUNDS_BETWEEN,
  BOUNDS_FROM,
  BOUNDS_NETWORK,
  BOUNDS_PREFIX,
  BOUNDS_TO,
  type BoundsHandle,
  type EntryHandle,
  FUZZY,
  type FuzzyHandle,
  INDEX,
  INDEX_HASH,
  INDEX_RANGE,
  RANGES,
  type RangesHandle,
  TABLE,
  type TableHandle,
} from '../kernel/generated.ts';
import { type Kernel, startOf } from '../kernel/kernel.ts';
import { type FieldsOf, inScope, Scope } from '../kernel/scope.ts';
import { newNormalizer } from '../keys/key.ts';
import type { IndexBuilder } from './build.ts';
import {
  DUPLICATE_EXAMPLES,
  duplicateError,
  duplicateWarnings,
  judgeOverlaps,
  type Occurrence,
  placed,
} from './duplicates.ts';
import { checkEmptyBounds } from './empty-bounds.ts';
import type { Index, Loaded } from './index.ts';
import { argumentsOf, isBuiltOnHash, isEquality, type Layout } from './layout.ts';

/** Two slots of eight bytes. */
const INDEX_BYTES_A_ROW = 16;
const MEGABYTE = 2 ** 20;
const DOMAIN = /^[\p{L}\d-]+(?:\.[\p{L}\d-]+)*\.\p{L}{2,}$/u;

/** Whether the partial cache would do depends on the whole lookup, so exec/partial-advice.ts adds that. */
export function checkCacheSize(plan: LevelPlan, { origin, values }: Layout, bytes: number): void {
  if (bytes <= plan.cache.sizeBytes) return;
  // A cache file is loaded whole, whatever is added from it.
  const canAddFewer = values.length > 0 && !plan.reference.cacheFile;
  const fewer = canAddFewer ? advice`, or ${option('add')} fewer columns` : '';
  throw new RowmatchError(
    'out_of_memory',
    advice`The full cache of ${nameOf(origin)} needs more than its ${plan.cache.sizeBytes / MEGABYTE} MB. Raise
      ${option('sizeMB')}${fewer}.`,
    origin,
  );
}

function duplicateExamples(kernel: Kernel, table: TableHandle): Occurrence[] {
  const wanted = Math.min(DUPLICATE_EXAMPLES, kernel.read(TABLE, table, 'duplicateKeys'));
  const examples = new Map<EntryHandle, Occurrence>();
  for (const entry of duplicatesOf(kernel, table)) {
    const winner = winnerOf(kernel, table, entry);
    if (!examples.has(winner)) examples.set(winner, originalKeyAt(kernel, entry));
    if (examples.size === wanted) break;
  }
  return [...examples.values()];
}

type IndexFields = Partial<FieldsOf<typeof INDEX>>;

function fullIndex(kernel: Kernel, rows: TableHandle, bytes: number, fields: IndexFields): Index {
  const handle = new Scope(kernel).create(INDEX, fields);
  return { rows, bytes, begin: () => ({ handle, entries: rows }) };
}

/** Makes an index of a table whose slots are filled, and applies the plan's rule for duplicates. */
export function hashIndex(
  kernel: Kernel,
  table: TableHandle,
  plan: LevelPlan,
  layout: Layout,
  referenceRows: number,
): Loaded {
  const duplicateKeys = kernel.read(TABLE, table, 'duplicateKeys');
  const repeats = plan.duplicates === 'all' && duplicateKeys > 0 ? kernel.call.newTable() : 0;
  if (repeats) kernel.call.listRepeats(table, repeats);
  const bytes = tableBytes(kernel, table) + (repeats && tableBytes(kernel, repeats));
  checkCacheSize(plan, layout, bytes);
  const repeat = kernel.read(TABLE, table, 'firstRepeat');
  if (repeat && plan.duplicates === 'fail') {
    const first = originalKeyAt(kernel, winnerOf(kernel, table, repeat));
    throw duplicateError(plan, layout.origin, placed(layout, originalKeyAt(kernel, repeat)), placed(layout, first));
  }
  const warnings = duplicateWarnings(
    plan,
    layout.origin,
    duplicateKeys,
    duplicateExamples(kernel, table).map((row) => placed(layout, row)),
  );
  const index = fullIndex(kernel, table, bytes, { kind: INDEX_HASH, table, repeats });
  return { index, referenceRows, duplicateKeys, warnings };
}

const BOUNDS_KINDS: Record<string, number> = {
  between: BOUNDS_BETWEEN,
  from: BOUNDS_FROM,
  to: BOUNDS_TO,
  prefix: BOUNDS_PREFIX,
  suffix: BOUNDS_PREFIX,
  network: BOUNDS_NETWORK,
};

function newBounds(scope: Scope, layout: Layout): BoundsHandle {
  const { keys, range, search } = layout;
  return scope.create(BOUNDS, {
    kind: BOUNDS_KINDS[search?.kind ?? range?.only ?? 'between'],
    normalizer: newNormalizer(scope, argumentsOf(layout)[0].referenceNormalizer),
    firstCell: keys.length,
    toExclusive: range?.toExclusive,
  });
}

function indexOfRanges(
  kernel: Kernel,
  rows: TableHandle,
  ranges: RangesHandle,
  rowBytes: number,
  more: IndexFields,
): Index {
  const table = kernel.read(RANGES, ranges, 'groups');
  return fullIndex(kernel, rows, rowBytes + kernel.read(RANGES, ranges, 'bytes'), {
    kind: INDEX_RANGE,
    table,
    ranges,
    ...more,
  });
}

/** For ranges with two bounds, of which any that fits is a match. */
function rangeIndex(kernel: Kernel, rows: TableHandle, plan: LevelPlan, layout: Layout, referenceRows: number): Loaded {
  const { call } = kernel;
  const ranges = inScope(kernel, (scope) => call.newRanges(rows, newBounds(scope, layout), plan.duplicates === 'last'));
  const tree = plan.duplicates === 'all' ? call.newSegmentTree(ranges, rows) : 0;
  const index = indexOfRanges(kernel, rows, ranges, tableBytes(kernel, rows), { tree });
  checkCacheSize(plan, layout, index.bytes);
  const warnings =
    plan.duplicates === 'all' ? [] : judgeOverlaps(plan, layout, overlapsOf(kernel, ranges, rows, DUPLICATE_EXAMPLES));
  return { index, referenceRows, duplicateKeys: 0, warnings };
}

/** `example.org` is also a suffix of `notexample.org`, which someone with a list of domains seldom means. */
function domainWarnings(kernel: Kernel, rows: TableHandle, { search, origin }: Layout): Warning[] {
  const first = kernel.read(TABLE, rows, 'first');
  if (search?.kind !== 'suffix' || search.keys[0].plan.boundary || !first) return [];
  const key = originalKeyAt(kernel, first).key.at(-1)?.trim() ?? '';
  if (!DOMAIN.test(key)) return [];
  const message = advice`The suffix ${quote(key)} also finds ${quote(`not${key}`)}. To find only a domain and its
    subdomains, set ${option('boundary', '.')}.`;
  return [warningOf('suffix_without_boundary', origin, message)];
}

/**
 * For prefixes, networks and ranges with one bound, where the narrowest that fits wins. Rows with the same interval are
 * duplicates of one key, so they are hashed first, and a range index then finds the winners.
 */
function narrowestIndex(
  kernel: Kernel,
  loaded: TableHandle,
  plan: LevelPlan,
  layout: Layout,
  referenceRows: number,
): Loaded {
  const { call } = kernel;
  return inScope(kernel, (scope) => {
    const bounds = newBounds(scope, layout);
    if (plan.range && !plan.range.emptyBound) checkEmptyBounds(kernel, loaded, bounds, layout);
    const warnings = domainWarnings(kernel, loaded, layout);
    const rows = call.newTable();
    for (const count of entryBatches(kernel, loaded)) call.keyByInterval(bounds, rows, count);
    kernel.write(TABLE, rows, { hasMarks: kernel.read(TABLE, loaded, 'hasMarks') });
    call.freeTable(loaded);
    indexTable(kernel, rows, plan.duplicates === 'last');
    const hashed = hashIndex(kernel, rows, plan, layout, referenceRows);
    const repeats = kernel.read(INDEX, hashed.index.begin(scope).handle, 'repeats');
    const index = indexOfRanges(kernel, rows, call.newRanges(rows, bounds, false), hashed.index.bytes, { repeats });
    checkCacheSize(plan, layout, index.bytes);
    return { ...hashed, index, warnings: [...hashed.warnings, ...warnings] };
  });
}

/** The least score that passes. The margin is for thresholds such as 0.07, which a double holds as a little more. */
export const inThousandths = (threshold = 0): number => Math.ceil(threshold * 1000 - 1e-6);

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

/** The full cache. Its table lasts as long as the kernel. */
export function fullBuilder(kernel: Kernel, plan: LevelPlan, layout: Layout, onlyKeys?: TableHandle): IndexBuilder {
  const table = kernel.call.newTable();
  return {
    plan,
    layout,
    onlyKeys,
    table: () => table,
    keepUp() {
      const bytes = tableBytes(kernel, table);
      // The newest chunk may be nearly empty, and is trimmed at the end.
      checkCacheSize(plan, layout, bytes - Math.min(MEGABYTE, bytes) + entryCount(kernel, table) * INDEX_BYTES_A_ROW);
    },
    finish(rowsRead, settled) {
      const referenceRows = onlyKeys ? entryCount(kernel, table) : rowsRead;
      if (!isEquality(layout) && !isBuiltOnHash(layout)) {
        const newIndex = settled.range && !settled.range.only ? rangeIndex : narrowestIndex;
        return newIndex(kernel, table, plan, settled, referenceRows);
      }
      indexTable(kernel, table, plan.duplicates === 'last');
      return hashIndex(kernel, table, plan, layout, referenceRows);
    },
  };
}
