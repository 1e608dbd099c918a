import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { duckdb } from '../../../src/sources/duckdb/index.ts';
import type { KeyStore } from '../../../src/sources/plugin.ts';

const { signal } = new AbortController();
const bytes = (text: string | number) => new TextEncoder().encode(String(text));
const text = (record?: Uint8Array) => record && new TextDecoder().decode(record);
const times = <T>(length: number, make: (at: number) => T) => Array.from({ length }, (_, at) => make(at));

const plugin = duckdb();
const open = (from = plugin) => from.openStore?.() as Promise<KeyStore>;
// While one store is open, the others use its DuckDB.
const first = await open();
afterAll(first.close);

const short = (maxLength: number) =>
  fc.array(fc.constantFrom(0, 47, 255), { maxLength }).map((list) => Uint8Array.from(list));

test.each([false, true])('answers as a scan does, with ranges: %s', async (hasRanges) => {
  const size = fc.constantFrom(0, 3, 400);
  const rows = size.chain((n) =>
    fc.array(fc.tuple(short(hasRanges ? 1 : 4), short(3), short(3)), { minLength: n, maxLength: n }),
  );
  const probes = size.chain((n) =>
    fc.array(fc.tuple(short(hasRanges ? 1 : 4), short(3)), { minLength: n, maxLength: n }),
  );
  const property = fc.asyncProperty(rows, probes, async (rows, probes) => {
    const store = await open();
    const [keys, low, high] = [0, 1, 2].map((part) => rows.map((row) => row[part]));
    // The first record has no bytes, which is not a miss.
    const records = rows.map((_, at) => bytes(at || ''));
    await store.append({ keys, records, bounds: hasRanges ? { low, high } : undefined });
    const seconds = keys.flatMap((key, at) =>
      keys.slice(0, at).filter((other) => !Buffer.compare(key, other)).length === 1 ? at : [],
    );
    const { duplicateKeys, repeats } = await store.seal(3);
    expect([duplicateKeys, repeats.map(text)]).toEqual([seconds.length, seconds.slice(0, 3).map(String)]);

    const fitting = probes.map(([key, point]) =>
      records.filter(
        (_, at) =>
          !Buffer.compare(keys[at], key) &&
          (!hasRanges || (Buffer.compare(low[at], point) <= 0 && Buffer.compare(point, high[at]) <= 0)),
      ),
    );
    const points = hasRanges ? probes.map(([, point]) => point) : undefined;
    const fetch = async (winner: 'first' | 'last') =>
      (
        await store.fetch(
          probes.map(([key]) => key),
          { winner, points, signal },
        )
      ).map(text);
    expect(await Promise.all([fetch('first'), fetch('last')])).toEqual(
      [0, -1].map((end) => fitting.map((all) => text(all.at(end)))),
    );
    await store.close();
  });
  await fc.assert(property, { seed: 4, numRuns: 25 });
});

test('a trickle of keys gets the same answers before and after it earns an index', async () => {
  const store = await open();
  // These two have the same hash.
  const keys = ['costarring', 'liquid', ...times(20_000, (at) => `k${at % 10_000}`)].map(bytes);
  await store.append({ keys, records: keys.map((_, at) => bytes(at)) });
  expect((await store.seal(0)).duplicateKeys).toBe(10_000);
  for (let at = 0; at < 24; at++) {
    const found = await store.fetch([`k${at}`, 'liquid', 'none'].map(bytes), { winner: 'last', signal });
    expect(found.map(text)).toEqual([`${at + 10_002}`, '1', undefined]);
  }
  await expect(store.fetch(keys, { winner: 'first', signal: AbortSignal.abort() })).rejects.toThrow(/abort/);
  await store.close();
});

test.each([false, true])(
  'holds four times its memory limit in a file that it removes, with ranges: %s',
  async (hasRanges) => {
    const folder = await mkdtemp(join(tmpdir(), 'rowmatch-test-'));
    vi.stubEnv('TMPDIR', folder);
    onTestFinished(async () => {
      vi.unstubAllEnvs();
      await rm(folder, { recursive: true });
    });
    const store = await open(duckdb({ memoryLimitMB: 32 }));
    const [rows, distinct, batch] = [400_000, 399_000, 4000];
    const id = (row: number) => bytes(`${row % distinct}`.padStart(12, '0'));
    const record = (row: number) => `${row}`.padEnd(330, '.');
    const keysOf = (ids: Uint8Array[]) => (hasRanges ? ids.map(() => bytes('')) : ids);
    for (let start = 0; start < rows; start += batch) {
      const ids = times(batch, (at) => id(start + at));
      const bounds = hasRanges ? { low: ids, high: ids } : undefined;
      await store.append({ keys: keysOf(ids), records: times(batch, (at) => bytes(record(start + at))), bounds });
    }
    const { duplicateKeys, repeats } = await store.seal(1);
    expect([duplicateKeys, text(repeats[0])]).toEqual(hasRanges ? [1, record(1)] : [rows - distinct, record(distinct)]);
    const wanted = times(10_000, (at) => at * 39);
    const ids = wanted.map(id);
    const found = await store.fetch(keysOf(ids), { winner: 'last', points: hasRanges ? ids : undefined, signal });
    expect(found.map(text)).toEqual(wanted.map((row) => record(row + distinct < rows ? row + distinct : row)));
    expect(await readdir(folder)).toHaveLength(1);
    await store.close();
    expect(await readdir(folder)).toEqual([]);
  },
);
