import { beforeAll, describe, expect, test } from 'vitest';
import { buildCacheFile, compareRules } from '../../src/index.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { collector, failureOf, runText } from '../harness.ts';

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

  test('is decimal if every bound is a number, and words miss', async () => {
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
  ['0,5;0,5;last\n', 'point groups'],
  ['0.5;0.5;last\n', 'decimal point'],
])('the last row of a long reference settles how its first is read: %j', async (last, band) => {
  const rows = Array.from({ length: 40_000 }, (_, at) => `${at + 5000};${at + 5000};b${at}\n`);
  const reference = tableOf(`1.000;2.000;point groups\n1;1.200;decimal point\n${rows.join('')}${last}`);
  const lookup = { reference, range: RANGE, cache: 'partial', duplicates: 'last' };
  expect((await run([band === 'point groups' ? '1500' : '1'], lookup)).bands).toEqual([band]);
});

test('each level of a cascade infers from all its rows, also those that it leaves out', async () => {
  const lookup = {
    ...{
      reference: { data: 'k;from;to;band\n5;1;1.200;hot\nx;0,5;0,5;cold\n' },
      on: [{ input: 'at', reference: 'k' }],
      range: RANGE,
    },
    onlyKeys: { data: 'at,count,matched\n5,1,true\n' },
    fallback: { reference: tableOf(TIERS), on: [] },
  };
  expect(await run(['5'], lookup)).toMatchObject({ bands: ['hot'], rangeType: 'decimal' });
});

test('a cache file that was built to compare numbers as text does so', async () => {
  const reference = await cacheFileOf({ reference: tableOf('1;9;small\n'), on: [], range: { ...RANGE, type: 'text' } });
  expect(await run(['100'], { reference, range: RANGE })).toMatchObject({ bands: ['small'], codes: [] });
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
