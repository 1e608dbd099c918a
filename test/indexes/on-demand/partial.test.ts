import { getEventListeners } from 'node:events';
import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { partialCache } from '../../../src/indexes/on-demand/partial.ts';
import { heldSource, sourceOf, startRun } from './harness.ts';

const keysFrom = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
const find = (key: string) => (key.includes('?') ? undefined : `value of ${key}`);

afterEach(() => vi.restoreAllMocks());

describe('stats', () => {
  test.each([
    [0, { keysQueried: 5, queries: 5, cacheHits: 3, missCacheHits: 0 }],
    [25, { keysQueried: 3, queries: 3, cacheHits: 3, missCacheHits: 2 }],
  ])('row by row with missPercent %i', async (missPercent, stats) => {
    const run = startRun(partialCache(sourceOf(find).query, { sizeBytes: 1e6, missPercent }));
    for (const key of ['K1', '?', 'K1', 'K2', '?', 'K1', 'K1', '?']) await run.ask([key]);
    expect(run.stats).toEqual({ ...stats, evictions: 0 });
  });

  test('repeats within a batch are hits of their kind', async () => {
    const run = startRun(partialCache(sourceOf(find).query, { sizeBytes: 1e6 }));
    await run.ask(['K1', '?', 'K1', '?', 'K1']);
    expect(run.stats).toEqual({ keysQueried: 2, queries: 1, cacheHits: 2, missCacheHits: 1, evictions: 0 });
  });
});

describe('the budget', () => {
  test("at any size, concurrent runs get the query's answers and the budget holds", async () => {
    const sized = (key: string) => (+key % 5 === 0 ? undefined : key.repeat(+key % 31 === 0 ? 900 : +key % 7));
    const options = fc.record({ sizeBytes: fc.oneof(fc.nat(300), fc.nat(20_000)), missPercent: fc.nat(100) });
    const batches = fc.array(fc.array(fc.nat(400).map(String), { maxLength: 150, size: 'max' }));
    const property = fc.asyncProperty(options, fc.array(batches, { maxLength: 3 }), async (options, runs) => {
      const cache = partialCache(sourceOf(sized).query, options);
      const check = async (batches: string[][]) => {
        const { ask, stats, signal } = startRun(cache);
        for (const rows of batches) {
          expect(await ask(rows)).toEqual(rows.map(sized));
          expect(cache.bytes).toBeLessThanOrEqual(options.sizeBytes);
        }
        expect(stats.cacheHits + stats.missCacheHits + stats.keysQueried).toBe(batches.flat().length);
        expect(getEventListeners(signal, 'abort')).toEqual([]);
      };
      await Promise.all(runs.map(check));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('memory is taken as it is needed, and nothing is evicted while there is room', async () => {
    const cache = partialCache(sourceOf(find).query, { sizeBytes: 1e9 });
    expect(cache.bytes).toBe(0);
    const run = startRun(cache);
    await run.ask(keysFrom('K', 30_000));
    await run.ask(keysFrom('K', 30_000));
    expect(run.stats).toMatchObject({ keysQueried: 30_000, cacheHits: 30_000, evictions: 0 });
    expect(cache.bytes).toBeLessThan(3e6);
  });

  test.each([9000, 20_000])('a rare entry of %i bytes leaves the hot ones in 10 KB', async (length) => {
    const { asked, query } = sourceOf((key) => (key === 'large' ? 'x'.repeat(length) : key));
    const run = startRun(partialCache(query, { sizeBytes: 10_000 }));
    const hot = keysFrom('K', 100);
    await run.ask([...hot, ...hot, ...hot]);
    expect((await run.ask(['large']))[0]).toHaveLength(length);
    await run.ask(hot);
    expect(asked).toEqual([hot, ['large']]);
  });

  test('misses stay within their share', async () => {
    const cache = partialCache(sourceOf(find).query, { sizeBytes: 10_000, missPercent: 20 });
    await startRun(cache).ask(keysFrom('?', 5000));
    expect(cache.bytes).toBe(2000);
  });
});

describe('eviction', () => {
  test('keys with many rows outlast a scan', async () => {
    const { asked, query } = sourceOf(find);
    const run = startRun(partialCache(query, { sizeBytes: 10_000 }));
    const hot = keysFrom('hot', 50);
    await run.ask(Array(8).fill(hot).flat());
    await run.ask(keysFrom('cold', 1000));
    await run.ask(hot);
    expect(asked).toHaveLength(2);
    expect(run.stats.evictions).toBeGreaterThan(800);
  });

  test('keys that were hot once give way to those in use now', async () => {
    const { asked, query } = sourceOf(find);
    const run = startRun(partialCache(query, { sizeBytes: 10_000 }));
    await run.ask(Array(100).fill(keysFrom('old', 200)).flat());
    for (let round = 0; round < 40; round++) await run.ask(keysFrom('new', 120));
    asked.length = 0;
    await run.ask(keysFrom('new', 120));
    expect(asked.flat().length).toBeLessThan(12);
  });

  test('matches and misses expire after ttlSeconds, however often they are used', async () => {
    const clock = vi.spyOn(Date, 'now').mockReturnValue(1_000_000);
    let table: Record<string, string> = { changed: 'before', deleted: 'before' };
    const { query } = sourceOf((key) => table[key]);
    const run = startRun(partialCache(query, { sizeBytes: 1e6, missPercent: 50, ttlSeconds: 2 }));
    const keys = ['changed', 'deleted', 'inserted'];
    await run.ask(keys);
    table = { changed: 'after', inserted: 'after' };
    clock.mockReturnValue(1_001_999);
    expect(await run.ask(keys)).toEqual(['before', 'before', undefined]);
    clock.mockReturnValue(1_002_000);
    expect(await run.ask(keys)).toEqual(['after', undefined, 'after']);
    expect(await run.ask(keys)).toEqual(['after', undefined, 'after']);
    expect(run.stats.queries).toBe(2);
  });
});

describe('concurrent runs', () => {
  function threeRuns(sizeBytes = 1e6) {
    const { calls, query } = heldSource();
    const cache = partialCache(query, { sizeBytes });
    return { calls, first: startRun(cache), second: startRun(cache), third: startRun(cache) };
  }

  test('share one query for a key, even where nothing can be kept', async () => {
    const { calls, first, second } = threeRuns(0);
    const answers = Promise.all([first.ask(['a', 'b']), second.ask(['b', 'c'])]);
    expect(calls.map(({ keys }) => keys)).toEqual([['a', 'b'], ['c']]);
    for (const call of calls.toReversed()) call.answer();
    expect((await answers).map((values) => values.join(''))).toEqual(['AB', 'BC']);
    expect(second.stats).toMatchObject({ keysQueried: 1, cacheHits: 1 });
  });

  test('ask again, once, when the run they wait for aborts and its query never settles', async () => {
    const { calls, first, second, third } = threeRuns();
    const aborted = first.ask(['a']);
    const answers = Promise.all([second.ask(['a']), third.ask(['a'])]);
    first.abort();
    await expect(aborted).rejects.toThrow('stopped');
    await settle();
    expect(calls).toHaveLength(2);
    calls[1].answer();
    expect(await answers).toEqual([['A'], ['A']]);
  });

  test('a waiter can abort alone', async () => {
    const { calls, first, second } = threeRuns();
    const answer = first.ask(['a']);
    const aborted = second.ask(['a']);
    second.abort();
    await expect(aborted).rejects.toThrow('stopped');
    calls[0].answer();
    expect(await answer).toEqual(['A']);
  });

  test('a failure belongs to the run that asked, and is not cached', async () => {
    const { calls, first, second, third } = threeRuns();
    const failed = first.ask(['a', 'bad']);
    const answer = second.ask(['a']);
    calls[0].fail(new Error('broken'));
    await expect(failed).rejects.toThrow('broken');
    await settle();
    const retried = third.ask(['bad']);
    expect(calls.map(({ keys }) => keys)).toEqual([['a', 'bad'], ['a'], ['bad']]);
    for (const call of calls) call.answer();
    expect([await answer, await retried]).toEqual([['A'], ['BAD']]);
  });
});
