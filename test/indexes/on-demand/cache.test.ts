import fc from 'fast-check';
import { expect, test } from 'vitest';
import { noCache } from '../../../src/indexes/on-demand/cache.ts';
import { sourceOf, startRun } from './harness.ts';

const find = (key: string) => ({ K1: 'north', K2: 'south', K3: '' })[key];

test('a repeat of the last match needs no query', async () => {
  const run = startRun(noCache(sourceOf(find).query));
  for (const key of ['K1', 'K1', 'K2', 'K1']) await run.ask([key]);
  expect(run.stats).toEqual({ keysQueried: 3, queries: 3, cacheHits: 1, missCacheHits: 0, evictions: 0 });
});

test('the last match is that of the last matching row, and outlives misses', async () => {
  const { asked, query } = sourceOf(find);
  const run = startRun(noCache(query));
  await run.ask(['K1', 'K2', 'K1', 'K9']);
  await run.ask(['K9']);
  expect(await run.ask(['K2', 'K1', 'K3'])).toEqual(['south', 'north', '']);
  expect(asked).toEqual([['K1', 'K2', 'K9'], ['K9'], ['K2', 'K3']]);
});

test('runs share nothing', async () => {
  const { asked, query } = sourceOf(find);
  const cache = noCache(query);
  await startRun(cache).ask(['K1']);
  await startRun(cache).ask(['K1']);
  expect(asked).toEqual([['K1'], ['K1']]);
});

test("answers equal the query's, and each row is counted once", async () => {
  const batches = fc.array(fc.array(fc.constantFrom('K1', 'K2', 'K3', 'K', '')));
  const property = fc.asyncProperty(batches, async (batches) => {
    const { ask, stats } = startRun(noCache(sourceOf(find).query));
    for (const rows of batches) expect(await ask(rows)).toEqual(rows.map(find));
    expect(stats.cacheHits + stats.missCacheHits + stats.keysQueried).toBe(batches.flat().length);
  });
  await fc.assert(property, { seed: 1 });
});
