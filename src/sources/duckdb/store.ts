import { type Column, columnFromArray, int32 } from '@uwdata/flechette';
import type { KeyStore, Overlaps, StoredRows } from '../plugin.ts';
import { createQueue } from '../sql/database.ts';
import { untilAborted } from '../sql/deadline.ts';
import { binaryColumn, columnsOf, toArrow } from './arrow.ts';
import type { DuckdbEngine } from './engine.ts';
import type { Workspace } from './workspace.ts';

/**
 * What the key store does with ranges that a join cannot: a join of points with nested ranges has a row for every pair.
 * Both searches here read the bounds a slice at a time, so memory does not grow with the table.
 */

/** A table with the columns hash, key, low, high and record. */
export interface RangeTable {
  engine: DuckdbEngine;
  name: string;
  rows: number;
  /** A slice of so many rows fits in memory. */
  sliceRows: number;
}

export interface Point {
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
  const [sample] = columnsOf<[number]>(
    await engine.run(`SELECT CAST(rowid AS INTEGER) FROM ${name}
      WHERE hash(rowid) % ${Math.ceil(sliceRows / SAMPLES_A_SLICE)} = 0 ORDER BY ${SORT_ORDER}`),
  );
  const cuts = Array.from(sample)
    .filter((_, nth) => (nth + 1) % SAMPLES_A_SLICE === 0)
    .map((ordinal) => `(${SORT_ORDER}) < (SELECT (${SORT_ORDER}) FROM ${name} WHERE rowid = ${ordinal})`);
  return [...cuts, 'true'].map((cut, nth) => (nth === 0 ? cut : `NOT ${cuts[nth - 1]} AND ${cut}`));
}

/** The record with an ordinal, and that of the first other row that overlaps it. */
async function pairAt({ engine, name }: RangeTable, ordinal: number): Promise<Uint8Array[]> {
  const own = (column: string): string => `(SELECT ${column} FROM ${name} WHERE rowid = ${ordinal})`;
  const [[other]] = columnsOf<[number]>(
    await engine.run(`SELECT CAST(min(rowid) AS INTEGER) FROM ${name}
      WHERE rowid <> ${ordinal} AND key = ${own('key')} AND low <= high AND low <= ${own('high')} AND high >= ${own('low')}`),
  ).map((column) => Array.from(column));
  const pair = await engine.run(`SELECT ${own('record')}, (SELECT record FROM ${name} WHERE rowid = ${other})`);
  return columnsOf<Uint8Array[]>(pair).map((column) => column[0]);
}

async function findOverlaps(table: RangeTable, examples: number): Promise<Overlaps> {
  let count = 0;
  let earliest: number[] = [];
  /** The highest upper bound so far among the rows of one key. */
  let reach: Point | undefined;
  for (const slice of await sortedSlices(table)) {
    const [ordinals, keys, lows, highs] = columnsOf<Bounds>(
      await table.engine.run(
        `SELECT ${BOUNDS} FROM ${table.name} WHERE low <= high AND ${slice} ORDER BY ${SORT_ORDER}`,
      ),
    );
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
 * The ordinal of the winning row for each point, or -1. The rows that pass `filter` come in the order in which they win,
 * and each takes the points within it that are still free, so no point is visited twice.
 */
async function findWinners(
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
    const [ordinals, keys, lows, highs] = columnsOf<Bounds>(
      await engine.run(`SELECT ${BOUNDS} FROM ${name} WHERE rowid >= ${start} AND rowid < ${start + sliceRows} AND ${filter}
        ORDER BY rowid ${winner === 'first' ? 'ASC' : 'DESC'}`),
    );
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

/**
 * A file reference in DuckDB, for partial and no cache. A row is its key, a hash of that, and its record; `rowid` is
 * its position in the file.
 *
 * A batch of keys goes in as a table and costs one scan. That is too slow for a trickle of keys, so a small batch
 * names its hashes in the query, and once several have come they get an index. The hash also splits the search for
 * duplicates into parts that fit in memory.
 */

type FetchOptions = Parameters<KeyStore['fetch']>[1];
type Answers = (Uint8Array | undefined)[];

const WINNING_RECORD = { first: 'arg_min(r.record, r.ordinal)', last: 'arg_max(r.record, r.ordinal)' };
/** Up to here, looking each key up in the index beats a scan. */
const SMALL_BATCH = 128;
/** Building the index costs about as much as this many scans. */
const SCANS_BEFORE_INDEX = 16;
/** With more ranges than this for a key, sorting the points beats trying each range for each of them. */
const CROWDED = 64;
/** But not for so few points that trying them all costs less than the sort. */
const FEW_POINTS = 16;
/** What a row takes in a hash table or a sort besides its own bytes, with a margin for DuckDB's copies. */
const WORKING_BYTES_A_ROW = 256;
const KEY_COPIES = 24;

/** FNV-1a, cut to 31 bits so that SQL reads it as an INTEGER. */
function hashOf(key: Uint8Array): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key[at], 0x01000193);
  return hash >>> 1;
}

function keyColumns(keys: Uint8Array[]): Record<string, Column<unknown>> {
  return { hash: columnFromArray(new Int32Array(keys.map(hashOf)), int32()), key: binaryColumn(keys) };
}

function lengthOf(items: Uint8Array[] = []): number {
  return items.reduce((sum, item) => sum + item.length, 0);
}

export async function createStore(
  { engine, createTable }: Workspace,
  options: { memoryLimitMB: number; release(dropTables: () => Promise<void>): Promise<void> },
): Promise<KeyStore> {
  const table = await createTable('hash INTEGER, key BLOB, record BLOB');
  const id = table.name.split('.')[1];
  const probes = `${id}_probes`;
  const inTurn = createQueue();
  const allRows = (): string => `SELECT rowid AS ordinal, * FROM ${table.name}`;
  let rows = 0;
  let workingBytes = 0;
  let parts = 1;
  let isUnique = false;
  let isCrowded = false;
  let mostRowsOfAKey = 1;
  let hasBounds = false;
  let smallBatches = 0;
  const rangeTable = (): RangeTable => ({ engine, name: table.name, rows, sliceRows: Math.ceil(rows / parts) });

  async function select<T extends unknown[]>(sql: string): Promise<ReturnType<typeof columnsOf<T>>> {
    return columnsOf<T>(await engine.run(sql));
  }

  async function append({ keys, records, bounds }: StoredRows): Promise<void> {
    if (keys.length === 0) return;
    const ranges = bounds && { low: binaryColumn(bounds.low), high: binaryColumn(bounds.high) };
    const arrow = toArrow({ ...keyColumns(keys), record: binaryColumn(records), ...ranges });
    hasBounds = bounds !== undefined;
    workingBytes += keys.length * WORKING_BYTES_A_ROW;
    workingBytes += (lengthOf(keys) + lengthOf(bounds?.low) + lengthOf(bounds?.high)) * KEY_COPIES;
    if (rows === 0 && bounds)
      await engine.run(['low', 'high'].map((name) => `ALTER TABLE ${table.name} ADD ${name} BLOB`).join(';'));
    rows += keys.length;
    await table.append(arrow);
  }

  async function seal(examples: number): ReturnType<KeyStore['seal']> {
    await table.finish();
    parts = Math.max(1, Math.ceil(workingBytes / (options.memoryLimitMB * 2 ** 20)));
    let duplicateKeys = 0;
    let surplusRows = 0;
    const seconds: number[] = [];
    for (let part = 0; part < parts; part++) {
      // Grouping by the hash alone is much the faster, and leaves few rows whose keys must be compared.
      const [ordinals, keys, surplus, most] = await select<[number, number, number, number]>(`
        SELECT second, count(*) OVER (), CAST(sum(size - 1) OVER () AS BIGINT), max(size) OVER ()
        FROM (
          SELECT min(rowid, 2)[2] AS second, count(*) AS size FROM ${table.name}
          WHERE hash IN (SELECT hash FROM ${table.name} WHERE hash % ${parts} = ${part} GROUP BY hash HAVING count(*) > 1)
          GROUP BY key HAVING size > 1)
        ORDER BY second LIMIT ${examples + 1}`);
      duplicateKeys += keys[0] ?? 0;
      surplusRows += surplus[0] ?? 0;
      mostRowsOfAKey = Math.max(mostRowsOfAKey, most[0] ?? 0);
      seconds.push(...Array.from(ordinals));
    }
    isUnique = duplicateKeys === 0;
    isCrowded = rows > (rows - surplusRows) * CROWDED;
    const repeats: Uint8Array[] = [];
    for (const ordinal of seconds.sort((a, b) => a - b).slice(0, examples)) {
      const [records] = await select<[Uint8Array]>(`SELECT record FROM ${table.name} WHERE rowid = ${ordinal}`);
      repeats.push(records[0]);
    }
    const overlaps = hasBounds && !isUnique ? await findOverlaps(rangeTable(), examples) : { count: 0, pairs: [] };
    return { duplicateKeys, repeats, overlaps };
  }

  /** The rows that may have one of a few keys. */
  async function rowsWithHashes(keys: Uint8Array[]): Promise<string> {
    // An index cannot be paged out, so a table that is too big for memory goes without.
    if (++smallBatches === SCANS_BEFORE_INDEX && table.isInMemory && parts === 1 && !isCrowded) {
      await engine.run(`CREATE INDEX ${id}_index ON ${table.name} (hash)`);
    }
    return `${allRows()} WHERE hash IN (${keys.map(hashOf).join()})`;
  }

  /** One statement, with no table of keys to make and drop. */
  async function findFew(keys: Uint8Array[], { winner }: FetchOptions): Promise<Answers> {
    const [found, records] = await select<[Uint8Array, Uint8Array]>(
      `SELECT key, ${WINNING_RECORD[winner]} FROM (${await rowsWithHashes(keys)}) r GROUP BY key`,
    );
    const byKey = new Map(Array.from(found, (key, row) => [key.join(), records[row]]));
    return keys.map((key) => byKey.get(key.join()));
  }

  async function withProbes<T>(columns: Record<string, Column<unknown>>, work: () => Promise<T>): Promise<T> {
    await engine.insert(probes, toArrow(columns), { create: true });
    try {
      return await work();
    } finally {
      await engine.run(`DROP TABLE ${probes}`);
    }
  }

  /** Runs a query that gives the positions of probes and their records. */
  async function answersOf(count: number, columns: Record<string, Column<unknown>>, sql: string): Promise<Answers> {
    const answers: Answers = new Array(count).fill(undefined);
    const [positions, records] = await withProbes(columns, () => select<[number, Uint8Array]>(sql));
    for (let row = 0; row < positions.length; row++) answers[positions[row]] = records[row];
    return answers;
  }

  /** The probes for some keys, and their join with the rows that they find. */
  async function joinFor(
    keys: Uint8Array[],
    points?: Uint8Array[],
  ): Promise<[Record<string, Column<unknown>>, string]> {
    // IS TRUE keeps the key out of the hash table, which is then probed with integers alone.
    const sameKey = 'r.hash = p.hash AND (r.key = p.key) IS TRUE';
    const on = points ? `${sameKey} AND r.low <= p.point AND r.high >= p.point` : sameKey;
    const candidates = keys.length <= SMALL_BATCH && !isCrowded ? await rowsWithHashes(keys) : allRows();
    const columns = { ...keyColumns(keys), ...(points && { point: binaryColumn(points) }) };
    return [columns, `(${candidates}) r JOIN ${probes} p ON ${on}`];
  }

  async function findByJoin(keys: Uint8Array[], { winner, points }: FetchOptions): Promise<Answers> {
    const [columns, join] = await joinFor(keys, points);
    const [record, grouping] = isUnique ? ['r.record', ''] : [WINNING_RECORD[winner], 'GROUP BY 1'];
    return answersOf(keys.length, columns, `SELECT CAST(p.rowid AS INTEGER), ${record} FROM ${join} ${grouping}`);
  }

  async function findAll(keys: Uint8Array[], points?: Uint8Array[]): Promise<Uint8Array[][]> {
    const answers = keys.map((): Uint8Array[] => []);
    if (keys.length === 0 || rows === 0) return answers;
    const [columns, join] = await joinFor(keys, points);
    const [positions, records] = await withProbes(columns, () =>
      select<[number, Uint8Array]>(`SELECT CAST(p.rowid AS INTEGER), r.record FROM ${join} ORDER BY r.ordinal`),
    );
    for (let row = 0; row < positions.length; row++) answers[positions[row]].push(records[row]);
    return answers;
  }

  async function findAmongMany(keys: Uint8Array[], values: Uint8Array[], request: FetchOptions): Promise<Answers> {
    const points = keys.map((key, at) => ({ key, value: values[at] }));
    const filter = `hash IN (SELECT hash FROM ${probes})`;
    const winners = await withProbes(keyColumns(keys), () => findWinners(rangeTable(), points, { ...request, filter }));
    return answersOf(
      keys.length,
      { ordinal: columnFromArray(winners, int32()) },
      `SELECT CAST(p.rowid AS INTEGER), r.record FROM ${table.name} r JOIN ${probes} p ON r.rowid = p.ordinal`,
    );
  }

  async function find(keys: Uint8Array[], request: FetchOptions): Promise<Answers> {
    if (keys.length === 0 || rows === 0) return keys.map(() => undefined);
    const { points } = request;
    if (points && mostRowsOfAKey > CROWDED && keys.length > FEW_POINTS) return findAmongMany(keys, points, request);
    return keys.length <= SMALL_BATCH && !points ? findFew(keys, request) : findByJoin(keys, request);
  }

  let closed: Promise<void> | undefined;
  return {
    append,
    seal,
    fetch: (keys, request) => untilAborted(request.signal, () => inTurn(() => find(keys, request))),
    fetchAll: (keys, { points, signal }) => untilAborted(signal, () => inTurn(() => findAll(keys, points))),
    close: () => (closed ??= options.release(() => inTurn(table.drop))),
  };
}
