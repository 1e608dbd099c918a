/**
 * What the key store does with ranges that a join cannot: a join of points with nested ranges has a row for every pair.
 * Both searches here read the bounds a slice at a time, so memory does not grow with the table.
 */
import type { Overlaps } from '../plugin.ts';
import type { DuckdbEngine } from './engine.ts';

/** A table with the columns hash, key, low, high and record. */
export interface RangeTable {
  engine: DuckdbEngine;
  name: string;
  rows: number;
  /** A slice of so many rows fits in memory. */
  sliceRows: number;
}

interface Point {
  key: Uint8Array;
  value: Uint8Array;
}

type Bounds = [ordinal: number, key: Uint8Array, low: Uint8Array, high: Uint8Array];

const BOUNDS = 'CAST(rowid AS INTEGER), key, low, high';
const SORT_ORDER = 'key, low, rowid';
const SAMPLES_A_SLICE = 64;

function compareBytes(left: Uint8Array, right: Uint8Array): number {
  const length = Math.min(left.length, right.length);
  for (let at = 0; at < length; at++) if (left[at] !== right[at]) return left[at] - right[at];
  return left.length - right.length;
}

/** Conditions that cut the table into slices which follow each other in SORT_ORDER. A sample gives the cuts. */
async function sortedSlices({ engine, name, rows, sliceRows }: RangeTable): Promise<string[]> {
  if (rows <= sliceRows) return ['true'];
  const [sample] = await engine.select<[number]>(`SELECT CAST(rowid AS INTEGER) FROM ${name}
    WHERE hash(rowid) % ${Math.ceil(sliceRows / SAMPLES_A_SLICE)} = 0 ORDER BY ${SORT_ORDER}`);
  const cuts = Array.from(sample)
    .filter((_, nth) => (nth + 1) % SAMPLES_A_SLICE === 0)
    .map((ordinal) => `(${SORT_ORDER}) < (SELECT (${SORT_ORDER}) FROM ${name} WHERE rowid = ${ordinal})`);
  return [...cuts, 'true'].map((cut, nth) => (nth === 0 ? cut : `NOT ${cuts[nth - 1]} AND ${cut}`));
}

/** The record with an ordinal, and that of the first other row that overlaps it. */
async function pairAt({ engine, name }: RangeTable, ordinal: number): Promise<Uint8Array[]> {
  const own = (column: string): string => `(SELECT ${column} FROM ${name} WHERE rowid = ${ordinal})`;
  const [others] = await engine.select<[number]>(`SELECT CAST(min(rowid) AS INTEGER) FROM ${name}
    WHERE rowid <> ${ordinal} AND key = ${own('key')} AND low <= high
      AND low <= ${own('high')} AND high >= ${own('low')}`);
  const pair = `SELECT ${own('record')}, (SELECT record FROM ${name} WHERE rowid = ${others[0]})`;
  return (await engine.select<Uint8Array[]>(pair)).map((column) => column[0]);
}

export async function findOverlaps(table: RangeTable, examples: number): Promise<Overlaps> {
  let count = 0;
  let earliest: number[] = [];
  /** The highest upper bound so far among the rows of one key. */
  let reach: Point | undefined;
  for (const slice of await sortedSlices(table)) {
    const sql = `SELECT ${BOUNDS} FROM ${table.name} WHERE low <= high AND ${slice} ORDER BY ${SORT_ORDER}`;
    const [ordinals, keys, lows, highs] = await table.engine.select<Bounds>(sql);
    for (let row = 0; row < ordinals.length; row++) {
      if (reach && compareBytes(reach.key, keys[row]) === 0 && compareBytes(lows[row], reach.value) <= 0) {
        count++;
        earliest = [...earliest, ordinals[row]].sort((a, b) => a - b).slice(0, examples);
        if (compareBytes(highs[row], reach.value) <= 0) continue;
      }
      reach = { key: keys[row], value: highs[row] };
    }
  }
  const pairs: Uint8Array[][] = [];
  for (const ordinal of earliest) pairs.push(await pairAt(table, ordinal));
  return { count, pairs };
}

/** The number of sorted points that come before a value of a key. */
function countBefore(points: Point[], key: Uint8Array, value: Uint8Array): number {
  let [low, high] = [0, points.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((compareBytes(points[middle].key, key) || compareBytes(points[middle].value, value)) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The ordinal of the winning row for each point, or -1. The rows that pass `filter` come in the order in which they
 * win, and each takes the points within it that are still free, so no point is visited twice.
 */
export async function findWinners(
  { engine, name, rows, sliceRows }: RangeTable,
  points: Point[],
  { filter, winner, signal }: { filter: string; winner: 'first' | 'last'; signal: AbortSignal },
): Promise<Int32Array> {
  const sorted = points
    .map((point, position) => ({ ...point, position }))
    .sort((a, b) => compareBytes(a.key, b.key) || compareBytes(a.value, b.value));
  const winners = new Int32Array(points.length).fill(-1);
  /** For a point that is taken, a later one to try; for a free one, itself. */
  const onward = Int32Array.from({ length: points.length + 1 }, (_, at) => at);
  function firstFree(start: number): number {
    let at = start;
    for (; onward[at] !== at; at = onward[at]) onward[at] = onward[onward[at]];
    return at;
  }

  const starts = Array.from({ length: Math.ceil(rows / sliceRows) }, (_, nth) => nth * sliceRows);
  for (const start of winner === 'first' ? starts : starts.reverse()) {
    if (firstFree(0) === points.length) break;
    signal.throwIfAborted();
    const [ordinals, keys, lows, highs] = await engine.select<Bounds>(`SELECT ${BOUNDS} FROM ${name}
      WHERE rowid >= ${start} AND rowid < ${start + sliceRows} AND ${filter}
      ORDER BY rowid ${winner === 'first' ? 'ASC' : 'DESC'}`);
    for (let row = 0; row < ordinals.length; row++) {
      for (let at = firstFree(countBefore(sorted, keys[row], lows[row])); at < sorted.length; at = firstFree(at)) {
        const { key, value, position } = sorted[at];
        if (compareBytes(key, keys[row]) !== 0 || compareBytes(value, highs[row]) > 0) break;
        winners[position] = ordinals[row];
        onward[at] = at + 1;
      }
    }
  }
  return winners;
}
