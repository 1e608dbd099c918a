import { expect, test } from 'vitest';
import { runJob } from '../../src/adapters/node/index.ts';
import { createLookup } from '../../src/index.ts';
import { collector, failureOf, runText, STOCK, scratch } from '../harness.ts';

test("keyCounts makes the next run's hot level", async () => {
  const lookup = {
    reference: { file: 'stock.csv' },
    on: ['sku'],
    compare: 'ci',
    noMatch: 'ignore',
    keyCounts: 'counts.csv',
    onlyKeys: { file: 'counts.csv', top: 1 },
    fallback: {},
  };
  const job = { input: { file: 'in.csv' }, lookups: [lookup], output: { match: 'out.csv' } };
  const place = scratch({ 'in.csv': 'sku\nK1\nk2\n"K,9"\nk2\n', 'stock.csv': STOCK, 'job.json': JSON.stringify(job) });

  const cold = await runJob(place.path('job.json'));
  const output = place.read('out.csv');
  expect(cold).toMatchObject({
    warnings: [{ code: 'no_key_counts' }],
    lookups: [{ referenceRows: 0, matched: 0, fallback: { matched: 3 } }],
  });
  expect(place.read('counts.csv')).toBe('sku,count,matched\nk2,2,true\nK1,1,true\n"K,9",1,false\n');

  const warm = await runJob(place.path('job.json'));
  expect(warm).toMatchObject({
    warnings: [],
    lookups: [{ referenceRows: 1, matched: 2, unmatched: 2, fallback: { matched: 1, unmatched: 1 } }],
  });
  expect(place.read('out.csv')).toBe(output);
});

test('keyCounts stays bounded, and keeps a hot key exact among a flood of others', async () => {
  const counts = collector();
  const keys = Array.from({ length: 500_000 }, (_, at) => (at % 100 === 0 ? 'K1' : `x${at}`));
  await runText(`sku\n${keys.join('\n')}`, { keyCounts: counts.stream });
  const lines = counts.text().split('\n');
  expect(lines[1]).toBe('K1,5000,true');
  expect(lines.length).toBeLessThan(250_000);
});

test('a stream that serves several roles and rules is read once', async () => {
  const reference = { data: new Blob([STOCK]).stream() };
  const role = (input) => ({
    reference,
    on: [{ input, reference: 'sku' }],
    add: [{ column: 'bin', as: `${input}_bin` }],
    fallback: { compare: 'ci' },
  });
  expect((await runText('a,b\nK1,k2\n', [role('a'), role('b')])).match).toBe('a,b,a_bin,b_bin\nK1,k2,north,south\n');
});

test('a fallback fills the same columns from names of its own', async () => {
  const fallback = { reference: { data: 'code,shelf,extra\nK9,attic,x\n' }, on: [{ input: 'sku', reference: 'code' }] };
  expect((await runText('sku\nK9\n', { fallback: { ...fallback, add: ['shelf'] } })).match).toBe('sku,bin\nK9,attic\n');
  expect((await failureOf(runText('sku\nK9\n', { fallback: { ...fallback, add: ['shelf', 'extra'] } }))).code).toBe(
    'invalid_job',
  );
});

test('a function is a source, and its failure is never a miss', async () => {
  const asked = [];
  async function database(keys) {
    asked.push(keys);
    if (asked.length === 1) throw new Error('no connection');
    return keys.map(([sku]) => (sku === 'k1' ? [{ bin: 7 }] : []));
  }
  const lookup = await createLookup({
    reference: { database },
    on: ['sku'],
    add: ['bin'],
    cache: { mode: 'partial', missPercent: 50 },
  });
  expect(await failureOf(lookup.get({ sku: 'k1' }))).toMatchObject({
    code: 'source_failed',
    cause: { message: 'no connection' },
  });
  for (const _ of [1, 2]) expect(await lookup.get({ sku: 'k1' })).toEqual({ bin: 7 });
  expect(asked).toEqual([[['k1']], [['k1']]]);
});

test('a source that loses its place among the keys fails the run', async () => {
  const error = await failureOf(
    runText('sku\nK1\nK2\n', { reference: { database: async () => [[{ bin: 'x' }]] }, add: ['bin'], cache: 'none' }),
  );
  expect(error).toMatchObject({ code: 'source_failed', message: expect.stringContaining('for each of the 2 keys') });
});

test('key counts in a .tsv have tabs, and are read with tabs or commas', async () => {
  const lookup = {
    ...{ reference: { file: 'stock.csv' }, on: ['sku'], fallback: {} },
    ...{ keyCounts: 'counts.tsv', onlyKeys: { file: 'counts.tsv' } },
  };
  const place = scratch({
    'in.csv': 'sku\nK2\n',
    'stock.csv': STOCK,
    'counts.tsv': 'sku,count,matched\nK2,7,true\n',
    'job.json': JSON.stringify({ input: { file: 'in.csv' }, lookups: [lookup], output: { match: 'out.csv' } }),
  });
  for (const _ of ['commas', 'tabs']) {
    expect((await runJob(place.path('job.json'))).lookups[0]).toMatchObject({ referenceRows: 1, matched: 1 });
    expect(place.read('counts.tsv')).toBe('sku\tcount\tmatched\nK2\t1\ttrue\n');
  }
});
