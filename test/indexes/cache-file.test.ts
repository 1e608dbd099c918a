import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runJob } from '../../src/adapters/node/index.ts';
import { buildCacheFile, cacheFileInfo, compareRules, createLookup } from '../../src/index.ts';
import { createKernel } from '../../src/kernel/kernel.ts';
import { collector, failureOf, runText, STOCK, scratch } from '../harness.ts';

async function build(options = {}, data = STOCK) {
  const file = collector();
  await buildCacheFile({ reference: { data }, on: ['sku'], ...options }, file.stream);
  return file.bytes();
}
const from = (data) => ({ cacheFile: { data } });

const fixture = (name) => readFileSync(new URL(`../fixtures/cache-files/${name}`, import.meta.url));

// Users' files look like these. Never regenerate them: a change that breaks them breaks a promise.
describe('files of version 1', () => {
  test.each([
    ['is used as it is', 'version-1-places.rmc'],
    ['has another layout and is rebuilt', 'version-1.rmc'],
  ])('one whose index %s opens', async (_, name) => {
    const lookup = await createLookup({ reference: from(fixture(name)), on: ['sku', 'lot'] });
    expect(await lookup.get({ sku: 'k1 ', lot: '7.0' })).toEqual({ bin: 'north, top', note: null });
    expect(await lookup.get({ sku: 'K2', lot: 1000 })).toEqual({ bin: 'süd', note: 'a "b"\nc' });
    expect(await lookup.get({ sku: 'K2', lot: 7 })).toBeUndefined();
    expect(await cacheFileInfo({ data: fixture(name) })).toMatchObject({
      version: 1,
      compare: 'ci',
      referenceRows: 3,
      duplicateKeys: 1,
    });
  });

  test('one with a range and no index opens', async () => {
    const lookup = await createLookup({
      reference: from(fixture('version-1-range.rmc')),
      on: ['town'],
      range: { input: 'day', from: 'from', to: 'to' },
    });
    expect(await lookup.get({ town: 'LODZ', day: '2024-06-30' })).toEqual({ rate: '1.10' });
    expect(await lookup.get({ town: 'lodz', day: '2024-07-01' })).toEqual({ rate: '1.25' });
  });
});

test('a file of version 2 gives all matches, and each value with its own type', async () => {
  const lookup = await createLookup({ reference: from(fixture('version-2.rmc')), on: ['sku'] });
  expect((await lookup.enrich([{ sku: 'K1' }, { sku: 'K2' }, { sku: 'K3' }])).match).toEqual([
    { sku: 'K1', v: 1.5, n: 1 },
    { sku: 'K1', v: '1.5', n: 2.5 },
    { sku: 'K2', v: true, n: 'many' },
    { sku: 'K3', v: '{"a":[1]}', n: null },
  ]);
});

test('a file has version 1 unless it needs more', async () => {
  const versionOf = async (options, data) => (await cacheFileInfo({ data: await build(options, data) })).version;
  const mixed = [
    { sku: 'a', v: 1 },
    { sku: 'b', v: 'x' },
  ];
  expect([await versionOf({}), await versionOf({}, mixed.slice(0, 1))]).toEqual([1, 1]);
  expect([await versionOf({ duplicates: 'all' }), await versionOf({}, mixed)]).toEqual([2, 2]);
});

test('the checksum is XXH64', async () => {
  const kernel = await createKernel();
  const sum = (text) => BigInt.asUintN(64, kernel.call.checksum(kernel.send(Buffer.from(text)), 0n)).toString(16);
  expect(['', 'abc', 'Nobody inspects the spammish repetition'].map(sum)).toEqual([
    'ef46db3751d8e999',
    '44bc2cf5ad770999',
    'fbcea83c8a378bf1',
  ]);
});

test.each([{}, { compare: 'ci_ai' }, { duplicates: 'last' }])(
  'a file of several blocks answers as its CSV does, with %j',
  async (options) => {
    const reference = `sku,bin\n${Array.from({ length: 90_000 }, (_, at) => `É${at % 80_000},bin ${at}`).join('\n')}`;
    const input = `sku\n${Array.from({ length: 3000 }, (_, at) => `${at % 2 ? 'É' : 'e'}${at * 29}`).join('\n')}`;
    const data = await build(options, reference);
    const [fromFile, fromCsv] = [
      await runText(input, { reference: from(new Blob([data])) }),
      await runText(input, { reference, ...options }),
    ];
    expect(fromFile.match).toBe(fromCsv.match);
    // A path is read straight into the kernel.
    const place = scratch({ 'stock.rmc': data });
    const lookups = [{ reference: { cacheFile: place.path('stock.rmc') }, on: ['sku'], noMatch: 'ignore' }];
    await runJob({ input: { data: input }, lookups, output: { match: place.path('out.csv') } });
    expect(place.read('out.csv')).toBe(fromCsv.match);
    expect(fromFile.report.lookups[0]).toMatchObject({ referenceRows: 90_000, duplicateKeys: 10_000 });
    const info = await cacheFileInfo({ data });
    expect(info.fileBytes).toBe(data.length);
    expect(info.memoryBytes).toBeGreaterThanOrEqual(fromFile.report.lookups[0].cacheBytes);
  },
);

test('an empty reference makes a file that matches nothing', async () => {
  expect((await runText('sku\nK1\n', { reference: from(await build({}, 'sku,bin\n')) })).match).toBe('sku,bin\nK1,\n');
});

test('one stream serves several lookups, with their own columns and winners', async () => {
  const reference = from(new Blob([await build({}, 'sku,a,b\nK1,1,2\nK1,3,4\n')]).stream());
  const { match } = await runText('sku\nK1\n', [
    { reference },
    {
      reference,
      add: [
        { column: 'b', as: 'last' },
        { column: 'sku', as: 'key' },
      ],
      duplicates: 'last',
    },
  ]);
  expect(match).toBe('sku,a,b,last,key\nK1,1,2,4,K1\n');
});

test('other rules can be compared on it', async () => {
  const { rules } = await compareRules(
    { data: 'sku\nk1\n' },
    { reference: from(await build({ compare: 'ci' })), on: ['sku'] },
  );
  expect(rules.map(({ matched }) => matched)).toEqual([0, 1, 1, 1]);
});

test.each([
  { compare: 'ci' },
  { on: ['bin'] },
  { on: ['sku', 'bin'] },
  { on: [{ input: 'sku', type: 'integer' }] },
  { range: { input: 'sku', from: 'bin', to: 'bin' } },
  { cache: 'partial' },
])('a job with %j contradicts it', async (options) => {
  expect((await failureOf(runText('sku,bin\nK1,x\n', { reference: from(await build()), ...options }))).code).toBe(
    'invalid_job',
  );
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -1)],
  ['cut short', (bytes) => bytes.subarray(0, 5)],
  ['altered', (bytes) => Buffer.from(bytes.toString('latin1').replace('north', 'North'), 'latin1')],
  ['altered', (bytes) => Buffer.concat([bytes, Buffer.of(0)])],
  ['not a rowmatch cache file', () => Buffer.from(STOCK)],
  ['newer version', (bytes) => bytes.fill(9, 8, 9)],
])('a file that is %s says so', async (words, damage) => {
  const error = await failureOf(runText('sku\nK1\n', { reference: from(new Blob([damage(await build())]).stream()) }));
  expect(error).toMatchObject({ code: 'invalid_cache_file', message: expect.stringContaining(words) });
});
