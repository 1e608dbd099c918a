import { beforeAll, describe, expect, test } from 'vitest';
import { buildCacheFile, compareRules } from '../../src/index.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { collector, failureOf, runText } from './harness.ts';

const use = [duckdb()];
// While one store is open, the others share its DuckDB.
beforeAll(async () => {
  const held = await use[0].openStore();
  return () => held.close();
});

const RANGE = { input: 'at', from: 'from', to: 'to' };
const TIERS = '1;9;small\n10;99;medium\n100;9999;large\n';
const tableOf = (rows) => ({ data: `from;to;band\n${rows}` });

async function cacheFileOf(lookup) {
  const file = collector();
  await buildCacheFile(lookup, file.stream);
  return { cacheFile: { data: file.bytes() } };
}

async function run(values, lookup, options = {}) {
  const input = { data: `at\n${values.join('\n')}\n`, delimiter: ';' };
  const { match, report } = await runText(input, { on: [], add: ['band'], ...lookup }, { use, ...options });
  const bands = match
    .split('\n')
    .slice(1, -1)
    .map((line) => line.split(';').at(-1));
  return { bands, ...report.lookups[0], warnings: report.warnings, codes: report.warnings.map(({ code }) => code) };
}

describe.each(['full', 'partial', 'none', 'a cache file'])('a range in %s', (mode) => {
  async function bandsOf(values, rows, range = {}, options = {}) {
    const lookup = { reference: tableOf(rows), on: [], add: ['band'], range: { ...RANGE, ...range } };
    const place = mode === 'a cache file' ? { reference: await cacheFileOf(lookup) } : { cache: mode };
    return run(values, { ...lookup, ...place, ...options });
  }

  test('is decimal if every bound is a number, and other values miss', async () => {
    expect(await bandsOf(['5', '20', '1000', '9.5', 'n/a'], TIERS)).toMatchObject({
      ...{ bands: ['small', 'medium', 'large', '', ''], rangeType: 'decimal', unmatched: 2, codes: [] },
    });
  });

  test('keeps a type that is stated', async () => {
    expect(await bandsOf(['1000'], '1;9;small\n', { type: 'text' })).toMatchObject({
      bands: ['small'],
      rangeType: 'text',
      codes: [],
    });
    expect((await failureOf(bandsOf(['n/a'], TIERS, { type: 'decimal' }))).code).toBe('invalid_key');
  });

  test.each([
    ['1;n/a', ['text_range']],
    ['1.234,5;2.000,0', ['text_range']],
    ['$5;$7', ['text_range']],
    ['5 kg;7 kg', ['text_range']],
    ['01.01.2024;31.12.2024', ['text_range']],
    ['1 Jan 2024;31 Dec 2024', ['text_range']],
    ['2024-1-1;2024-9-30', ['text_range']],
    ['Jan 2024;Mar 2024', ['text_range']],
    ['2024-01-01T08:00+01:00;2024-07-01T08:00+02:00', ['text_range']],
    ['A00;B99', []],
    [';', []],
  ])('with the bounds %s is text, and warns: %j', async (bounds, codes) => {
    expect(await bandsOf(['5'], `${bounds};x\n`)).toMatchObject({ rangeType: 'text', codes });
  });

  test.each([
    ['2024-01-01;infinity', ['2024-03-09', '1999-12-31'], 0],
    ['2024-01-01 08:00:00;2024-12-31 17:00:00', ['2024-03-09 00:00:00'], 0],
    ['2024-01-01 00:00:00.000;', ['2024-01-01'], 1],
    ['2024-01-01T00:00:00Z;', ['2024-01-01 09:00:00', '2024-01-01T09:00:00+05:00', '2024-01-01T09:00:00Z'], 2],
    ['2024-01-01;2024-02-01', ['15.01.2024', '2024/01/15', '20240115', '2024-1-15', 'n/a', '2024-01-15', '""'], 5],
    ['08:00;17:00', ['9:30', '09:30'], 1],
  ])('with the bounds %s counts the values that are written in another way', async (bounds, values, count) => {
    const { warnings } = await bandsOf(values, `${bounds};x\n`);
    const message = expect.stringMatching(`${count} rows? may have the wrong match: .* "${bounds.split(';')[0]}"`);
    expect(warnings).toMatchObject(count ? [{ code: 'text_range', message }] : []);
    expect((await bandsOf(values, `${bounds};x\n`, { type: 'text' })).codes).toEqual([]);
  });

  test.each([
    ['date', '2024-01-01', ['1900-01-01', '9999-12-31']],
    ['timestamp', '2024-01-01 00:00:00+00', ['1900-01-01T00:00Z', '9999-12-31T00:00Z']],
    [undefined, '0', ['-1e30', '1e30']],
  ])('of the type %s is open at infinity', async (type, middle, values) => {
    const rows = `infinity;;never\n;-infinity;never\n-infinity;${middle};old\n${middle};Infinity;current\n`;
    expect(await bandsOf(values, rows, { type, toExclusive: true })).toMatchObject({
      bands: ['old', 'current'],
      codes: [],
    });
  });

  test('names overlaps, or fails on them', async () => {
    const rows = '90;;A\n0;50;F\n80;;B\n7;3;backwards\n50;60;E\n';
    const { bands, warnings } = await bandsOf(['95'], rows);
    expect([bands, warnings.map(({ code }) => code)]).toEqual([['A'], ['overlapping_ranges']]);
    expect(warnings[0].message).toMatch(
      /^2 ranges .* "90" to open \(line 2\) and "80" to open \(line 4\); "0" to "50" \(line 3\) and "50" to "60" \(line 6\)\..*toExclusive/,
    );
    expect(await failureOf(bandsOf(['95'], rows, {}, { duplicates: 'fail' }))).toMatchObject({
      code: 'duplicate_key',
      line: 4,
    });
    expect((await bandsOf(['5'], TIERS, {}, { duplicates: 'fail' })).bands).toEqual(['small']);
  });

  test('gives the innermost or the outermost of many nested ranges', async () => {
    const sizes = Array.from({ length: 3000 }, (_, at) => at);
    const rows = sizes.map((size) => `${-size};${size};${size}\n`).join('');
    expect((await bandsOf(sizes, rows)).bands).toEqual(sizes.map(String));
    expect((await bandsOf(sizes, rows, {}, { duplicates: 'last' })).bands).toEqual(sizes.map(() => '2999'));
  });
});

test.each([
  ['', 'decimal', 'b20'],
  ['x;y;last\n', 'text', 'b2'],
])('the last row of a long reference settles the type: %j', async (last, rangeType, band) => {
  const rows = Array.from({ length: 40_000 }, (_, at) => `${at};${at}9;b${at}\n`.replace(/9;b20\n/, ';b20\n'));
  const reference = tableOf(`2;3;b2\n${rows.slice(20).join('')}${last}`);
  expect(await run(['20'], { reference, range: RANGE, cache: 'partial' })).toMatchObject({ rangeType, bands: [band] });
});

test('each level of a cascade infers from all its rows, also those that it leaves out', async () => {
  const lookup = {
    ...{
      reference: { data: 'k;from;to;band\n5;1;10;hot\nx;a;b;cold\n' },
      on: [{ input: 'at', reference: 'k' }],
      range: RANGE,
    },
    onlyKeys: { data: 'at,count,matched\n5,1,true\n' },
    fallback: { reference: tableOf(TIERS), on: [] },
  };
  expect(await run(['5'], lookup)).toMatchObject({
    bands: ['small'],
    rangeType: 'text',
    fallback: { rangeType: 'decimal' },
  });
});

test('a cache file that holds numbers as text keeps them so, and warns a job that does not ask for that', async () => {
  const reference = await cacheFileOf({ reference: tableOf('1;9;small\n'), on: [], range: { ...RANGE, type: 'text' } });
  expect(await run(['100'], { reference, range: RANGE })).toMatchObject({ bands: ['small'], codes: ['text_range'] });
});

test('a live source is checked for overlaps at the values asked for', async () => {
  const database = {
    describe: async () => ['from', 'to', 'band'].map((name) => ({ name, type: 'integer' })),
    prepare: async () => undefined,
    fetch: async (keys) => keys.map(([at]) => (at === '7' ? [{ band: 1 }, { band: 2 }] : [{ band: 3 }])),
  };
  const lookup = { reference: { database }, range: RANGE, cache: 'none' };
  expect(await run(['7', '8'], lookup)).toMatchObject({
    bands: ['1', '3'],
    codes: ['overlapping_ranges'],
    duplicateKeys: 0,
  });
  expect(await failureOf(run(['7'], { ...lookup, duplicates: 'fail' }))).toMatchObject({
    code: 'duplicate_key',
    value: '7',
  });
});

test('comparing rules infers the type, and names an overlap once', async () => {
  const lookup = { reference: tableOf('2;10;a\n9;11;b\n'), on: [], range: RANGE };
  const { rules, warnings } = await compareRules({ data: 'at\n5\n100\nx\n' }, lookup);
  expect(rules.map(({ matched }) => matched)).toEqual([1, 1, 1, 1]);
  expect(warnings.map(({ code }) => code)).toEqual(['overlapping_ranges']);
});

test('a range warns where every point may group thousands, and its cure works', async () => {
  const bandsOf = (values, rows, range) => run(values, { reference: tableOf(rows), range: { ...RANGE, ...range } });
  const rows = '0;11.603;none\n11.604;66.759;low\n66.760;;high\n';
  const { warnings } = await bandsOf(['500'], rows);
  expect(warnings).toMatchObject([{ code: 'ambiguous_number', message: expect.stringContaining('"11.603" (line 2)') }]);
  const cure = Object.fromEntries(warnings[0].cures.map(({ option, value }) => [option, value]));
  expect(await bandsOf(['500', '20000'], rows, cure)).toMatchObject({ bands: ['none', 'low'], codes: [] });
  for (const other of ['0.125', '1.5', '1000.000']) {
    expect((await bandsOf(['500'], `-2.000;-1.000;a\n${other};${other};b\n2.000;2.000;c\n`)).codes).toEqual([]);
  }
});
