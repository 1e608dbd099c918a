import { beforeAll, describe, expect, test } from 'vitest';
import { buildCacheFile, createLookup } from '../../src/index.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { collector, failureOf, runText } from '../harness.ts';

const use = [duckdb()];
// While one store is open, the others share its DuckDB.
beforeAll(async () => {
  const held = await use[0].openStore();
  return () => held.close();
});

const lines = (rows) => rows.map((row) => `${row}\n`).join('');
const lastFields = (text) =>
  text
    .split('\n')
    .slice(1, -1)
    .map((line) => line.split('|').at(-1));

async function cacheFileOf(lookup, options) {
  const file = collector();
  await buildCacheFile(lookup, file.stream, options);
  return { cacheFile: { data: file.bytes() } };
}

/** The options of each way out that an error offers, but for those that leave the value to the user. */
function curesOf(error) {
  const groups = groupByStart(error.cures);
  return [...groups.values()]
    .filter((cures) => cures.every(({ value }) => value !== undefined))
    .map((cures) => Object.fromEntries(cures.map(({ option, value }) => [option.replace('add.', ''), value])));
}

function groupByStart(cures) {
  const groups = new Map();
  for (const cure of cures) groups.set(cure.at[0], [...(groups.get(cure.at[0]) ?? []), cure]);
  return groups;
}

async function bandsIn(mode, values, rows, range = {}) {
  const reference = { data: lines(['from|to|band', ...rows]) };
  const lookup = { reference, on: [], add: ['band'], range: { input: 'at', from: 'from', to: 'to', ...range } };
  const place = mode === 'a cache file' ? { reference: await cacheFileOf(lookup) } : { cache: mode };
  const input = { data: lines(['at', ...values]), delimiter: '|' };
  return lastFields((await runText(input, { ...lookup, ...place }, { use })).match);
}

describe.each(['full', 'partial', 'a cache file'])('a range with no type, in %s', (mode) => {
  const bandsOf = (...parameters) => bandsIn(mode, ...parameters);

  test.each([
    ['grouping commas', ['0|999.5|a', '1,000|19,999|b'], ['500', '1200'], 'ab'],
    ['decimal commas', ['0|999,5|a', '1.000|19.999|b'], ['500', '1200'], 'ab'],
    ['grouping spaces', ['0|999|a', '1 000|19\u202f999|b'], ['500', '1200'], 'ab'],
    ['decimal commas in the input', ['0|999|a', '1000|9999|b'], ['1.200', '12,50'], 'ba'],
    ['grouping commas in the input', ['0|999|a', '1000|9999|b'], ['1,200', '12.50'], 'ba'],
    ['three decimals in the input', ['0|1|a', '1|9999|b'], ['1.200', '0.125'], 'ba'],
    ['German dates', ['01.02.2024|31.12.2024|a', '01.01.2025|02.11.2025|b'], ['2024-03-09', '9.3.2025'], 'ab'],
    ['the day first', ['1/2/2024|13/2/2024|a', '1/3/2024|2/12/2024|b'], ['2024-02-05', '2024-06-01'], 'ab'],
    ['the month first', ['1/2/2024|1/13/2024|a', '2/1/2024|2/12/2024|b'], ['2024-01-05', '2024-02-05'], 'ab'],
    ['the day first in the input', ['2024-01-01|2024-01-31|a', '2024-02-01||b'], ['01/02/2024', '13/01/2024'], 'ba'],
    ['names of months', ['1 Jan 2024|30 Jun 2024|a', '1 Jul 2024||b'], ['2024-04-01', '2024-12-01'], 'ab'],
    ['whole days', ['2024-01-01|2024-01-31|a', '2024-02-01||b'], ['2024-01-31 23:00', '20240201'], 'ab'],
    ['times', ['2024-01-01 9:00|2024-01-01 14:59|a', '2024-01-01 15:00||b'], ['2024-01-01 10:00', '2025-01-01'], 'ab'],
    ['times of day', ['9:00|14:59|a', '15:00|24:00|b'], ['10:00', '3:30 PM'], 'ab'],
    [
      'offsets',
      ['2024-01-01T09:00+01:00|2024-01-01T09:59+01:00|a', '2024-01-01T09:00Z||b'],
      ['2024-01-01T08:30Z'],
      'a',
    ],
    ['months', ['2024-01|2024-09|a', '2024-10||b'], ['2024-9', '2024-11'], 'ab'],
    ['days among months', ['2024-07|2025-01|a', '2025-02||b'], ['2025-01-15', '2025-02-01'], 'ab'],
    ['addresses', ['9.0.0.0|9.255.255.255|a', '10.0.0.0||b'], ['9.1.1.1', '100.100.100.100'], 'ab'],
    [
      'IPv4 as integers',
      ['3221225984|3221226239|a', '3232261120|3232261375|b'],
      ['192.0.2.17', '192.168.100.200'],
      'ab',
    ],
    [
      'IPv6 as integers',
      ['281470681743360|281474976710655|a', `${0x20010db8n << 96n}||b`],
      ['1.2.3.4', '2001:db8::1'],
      'ab',
    ],
    ['codes', ['A00|B99|a', 'C00|D48|b'], ['A15', 'D10'], 'ab'],
  ])('reads %s', async (_, rows, values, bands) => {
    expect((await bandsOf(values, rows)).join('')).toBe(bands);
  });

  test.each([
    [['0|11.603|a', '11.604||b'], ['500'], ['b', 'a']],
    [['0|999|a', '1,000||b'], ['500'], ['a', 'a']],
    [['1/2/2024|1/3/2024|a', '2/3/2024||b'], ['2024-02-10'], ['b', 'a']],
    [
      ['0|999|a', '1000||b'],
      ['1.200', '750'],
      ['aa', 'ba'],
    ],
    [['2024-01-01|2024-01-31|a', '2024-02-01||b'], ['01/02/2024'], ['a', 'b']],
    [
      ['2025-03-01T09:00+01:00|2025-03-01T09:59+01:00|a', '2025-03-01T10:00+01:00||b'],
      ['2025-03-01 09:45'],
      ['a', 'b'],
    ],
    [['2025-03-01 09:00|2025-03-01 09:59|a', '2025-03-01 10:00||b'], ['2025-03-01T10:15+01:00'], ['b', 'a']],
    [['2025-03-01 09:00|2025-03-01 09:59|a', '2025-03-01T10:00+01:00||b'], ['2025-03-01 09:30'], ['a', 'a']],
    [['0|9|a', '||Source: tax office'], ['50'], ['', 'Source: tax office']],
  ])('stops where %j and %j can be read in two ways, and each cure works', async (rows, values, results) => {
    const error = await failureOf(bandsOf(values, rows));
    expect(error.code).toBe('ambiguous_value');
    const cured = [];
    for (const cure of curesOf(error)) cured.push((await bandsOf(values, rows, cure)).join(''));
    expect(cured).toEqual(results);
  });

  test.each([
    '1|n/a',
    '$5|$7',
    '5 kg|7 kg',
    '1.5|2,5',
    '31.12.24|31.12.25',
    '1|2024-01-01',
    '1 März 2024|',
    'Mon, 06 Jan 2025|',
    '2024年9月1日|',
    'Rs. 900|',
    'Q4 2024|',
    '25/01/31|',
  ])('does not compare the bounds %s as text unless it is told to', async (bounds) => {
    const error = await failureOf(bandsOf(['5'], [`${bounds}|a`]));
    expect(error).toMatchObject({ code: 'ambiguous_value', line: 2 });
    expect(await bandsOf([bounds.split('|')[0]], [`${bounds}|a`], { type: 'text' })).toEqual(['a']);
  });

  test('a cure for one side leaves the other to be read from its values', async () => {
    const rows = ['0|999|a', '1.000|1.999|b'];
    const [, grouped] = curesOf(await failureOf(bandsOf(['1.500'], rows)));
    const [, both] = curesOf(await failureOf(bandsOf(['1.500'], rows, grouped)));
    expect(await bandsOf(['1.500'], rows, { ...grouped, ...both })).toEqual(['b']);
    const days = ['01/03/2025|31/03/2025|a', '01/04/2025||b'];
    expect(await bandsOf(['03/04/2025'], days, { inputFormat: 'd/M/yyyy' })).toEqual(['b']);
  });

  test('refuses times that pass midnight', async () => {
    const error = await failureOf(bandsOf(['23:00'], ['6:00|21:59|day', '22:00|05:59|night']));
    expect(error).toMatchObject({ code: 'invalid_file', line: 3, value: '05:59' });
  });

  test('takes a word for a miss, and anything else that does not read for a bad row', async () => {
    expect(await bandsOf(['n/a', '5'], ['0|9|a'])).toEqual(['', 'a']);
    expect(await failureOf(bandsOf(['5', '$5'], ['0|9|a']))).toMatchObject({ code: 'invalid_key', line: 3 });
    expect(await failureOf(bandsOf(['1.5', '1,5'], ['0|9|a']))).toMatchObject({ code: 'invalid_key', line: 3 });
  });

  test('reads addresses that are written as integers under the type ip', async () => {
    expect(await bandsOf(['192.0.2.17', '3221225985'], ['3221225984|3221226239|a'], { type: 'ip' })).toEqual([
      'a',
      'a',
    ]);
  });

  test('stops where the input is settled only after a value was matched the other way', async () => {
    const values = ['1.200', ...Array(70_000).fill('5')];
    const rows = ['0|999|a', '1000||b'];
    expect((await bandsOf([...values, '0.5'], rows))[0]).toBe('a');
    const error = await failureOf(bandsOf([...values, '0,5'], rows));
    expect(error).toMatchObject({ code: 'ambiguous_value', line: 2, value: '1.200' });
    expect((await bandsOf([...values, '0,5'], rows, curesOf(error)[0]))[0]).toBe('b');
  });
});

test('get takes a point for a decimal point, and no call depends on the one before', async () => {
  const reference = { data: 'from,band\n0,a\n1000,b\n' };
  const lookup = await createLookup({ reference, on: [], add: ['band'], range: { input: 'at', from: 'from' } });
  const bands = [];
  for (const at of ['1.200', '1.200,5', '1.200', 1.2, 1200]) bands.push((await lookup.get({ at })).band);
  expect(bands).toEqual(['a', 'b', 'a', 'a', 'b']);
  expect((await failureOf(lookup.get({ at: '1,200' }))).code).toBe('ambiguous_value');
});

test('a database that holds bounds as text is not asked for a number', async () => {
  const database = {
    describe: async () => ['from', 'to', 'band'].map((name) => ({ name, type: 'text' })),
    prepare: async () => undefined,
    fetch: async (keys) => keys.map(() => [{ band: 'a' }]),
  };
  const range = { input: 'at', from: 'from', to: 'to' };
  const lookup = await createLookup({ reference: { database }, on: [], add: ['band'], range, cache: 'none' });
  expect(await lookup.get({ at: 'A15' })).toEqual({ band: 'a' });
  expect((await failureOf(lookup.get({ at: '15' }))).code).toBe('ambiguous_value');
});

describe('an empty bound, in a range with one', () => {
  async function bandsOf(values, rows, range, on = []) {
    const reference = { data: lines(['k|bound|band', ...rows]) };
    const input = { data: lines(['k|at', ...values.map((value) => `A|${value}`)]) };
    return lastFields((await runText(input, { reference, on, add: ['band'], range: { input: 'at', ...range } })).match);
  }
  const [FROM, TO] = [{ from: 'bound' }, { to: 'bound' }];

  test.each([
    [FROM, ['A||low', 'A|0|mid', 'A|10|high'], -5, 'low'],
    [FROM, ['A|10|high', 'A|0|mid', 'A||low'], -5, 'low'],
    [TO, ['A|10|10%', 'A|100|20%', 'A||45%'], 500, '45%'],
    [TO, ['A||current'], 500, 'current'],
  ])('is open at the end of a table: %j %j', async (range, rows, value, band) => {
    expect(await bandsOf([value], rows, range)).toEqual([band]);
    expect(await bandsOf([value], rows, range, ['k'])).toEqual([band]);
  });

  test.each([
    [FROM, ['A|0|10%', 'A|10|20%', '||Source: tax office'], [], 4],
    [FROM, ['A|10|20%', 'A|0|10%', '||Source: tax office'], [], 4],
    [TO, ['A|0|small', 'A|10|large', '||All prices are without tax'], [], 4],
    [TO, ['A|0|small', 'A|10|large', 'Provisional||'], [], 4],
    [TO, ['Small|0|4.50', 'Large|10|7.50', 'Total||12.00'], [], 4],
    [TO, ['A|0|small', 'A||large', 'A||huge'], [], 4],
    [TO, ['A|0|small', '||note'], ['k'], 3],
    [FROM, ['A|1|one', 'A||none', 'B|1|one', 'A|2|two'], ['k'], 3],
    [FROM, ['B|1|one', 'A||none'], ['k'], 3],
  ])('stops the run anywhere else: %j %j', async (range, rows, on, line) => {
    const value = range === FROM ? -5 : 500;
    expect(await failureOf(bandsOf([value], rows, range, on))).toMatchObject({ code: 'ambiguous_value', line });
    expect(await bandsOf([value], rows, { ...range, emptyBound: 'skip' }, on)).toEqual(['']);
  });
});

describe.each(['full', 'partial', 'a cache file', 'a paged file'])('an aggregate, in %s', (mode) => {
  /** The first two values are those of the key that is asked for. */
  async function resultOf(aggregate, values, { nullText, ...typed } = {}) {
    const data = lines(['k|v', ...values.map((value, at) => `${at < 2 ? 'A' : 'B'}|${value}`)]);
    const stored = { reference: { data, nullText }, on: ['k'] };
    const isPaged = mode === 'a paged file';
    const reference = mode.endsWith('file') ? await cacheFileOf(stored, { paged: isPaged }) : stored.reference;
    const cache = isPaged || mode === 'partial' ? 'partial' : 'full';
    const lookup = { reference, on: ['k'], cache, add: [{ column: 'v', aggregate, ...typed }] };
    return lastFields((await runText({ data: 'k\nA\n', delimiter: '|' }, lookup, { use })).match)[0];
  }

  test.each([
    ['sum', ['12,50', '8,25'], '20.75'],
    ['sum', ['2,400.00', '12.50'], '2412.50'],
    ['sum', ['1.200', '950', '0,5'], '2150'],
    ['sum', ['1.200', '950', '0.5'], '951.200'],
    ['sum', ['1.200', '950', '1.000.000'], '2150'],
    ['max', ['9', '120'], '120'],
    ['max', ['1.200', '950', '0,5'], '1.200'],
    ['max', ['31.01.2025', '02.11.2025'], '02.11.2025'],
    ['max', ['01/02/2025', '02/01/2025', '13/01/2025'], '01/02/2025'],
    ['max', ['2025-10-26T02:30:00+02:00', '2025-10-26T02:10:00+01:00'], '2025-10-26T02:10:00+01:00'],
    ['max', ['2026-01-01 9:00', '2026-01-01 10:00'], '2026-01-01 10:00'],
    ['min', ['10:00', '9:00'], '9:00'],
    ['min', ['10.0.0.1', '9.0.0.1'], '9.0.0.1'],
    ['min', ['pear', 'apple'], 'apple'],
  ])('the %s of %j is %s', async (aggregate, values, result) => {
    expect(await resultOf(aggregate, values)).toBe(result);
  });

  test.each([
    ['sum', ['1.200', '950'], ['951.200', '2150']],
    ['sum', ['1,200', '950'], ['2150', '951.200']],
    ['max', ['01/02/2025', '02/01/2025'], ['02/01/2025', '01/02/2025']],
    ['max', ['2025-01-01 10:00', '2025-01-01T10:30+01:00'], ['2025-01-01 10:00']],
  ])('the %s of %j stops, and each cure works', async (aggregate, values, results) => {
    const error = await failureOf(resultOf(aggregate, values));
    expect(error).toMatchObject({ code: 'ambiguous_value', column: 'v', line: 2 });
    const cured = [];
    for (const cure of curesOf(error)) cured.push(await resultOf(aggregate, values, cure));
    expect(cured).toEqual(results);
  });

  test('a word among numbers stops it, though the word is in the row of another key', async () => {
    const values = ['9', '120', 'N/A'];
    expect(await failureOf(resultOf('max', values))).toMatchObject({ code: 'ambiguous_value', value: 'N/A', line: 4 });
    expect(await failureOf(resultOf('sum', values))).toMatchObject({ code: 'invalid_file', value: 'N/A', line: 4 });
    expect(await resultOf('max', values, { nullText: 'N/A' })).toBe('120');
    expect(await resultOf('max', values, { type: 'text' })).toBe('9');
  });

  test('a value that does not have the stated type stops it', async () => {
    expect(await failureOf(resultOf('max', ['9', 'x'], { type: 'integer' }))).toMatchObject({
      code: 'invalid_file',
      value: 'x',
    });
  });
});

describe('a real number is never read as local text', () => {
  const sumOf = async (reference, typed) => {
    const lookup = { reference, on: ['k'], add: [{ column: 'v', aggregate: 'sum', ...typed }] };
    return lastFields((await runText({ data: 'k\nA\n', delimiter: '|' }, lookup)).match)[0];
  };
  const german = { data: 'k;v\nA;12,50\n' };

  test('in JSON and objects', async () => {
    const rows = [1.125, '12,50'].map((v) => ({ k: 'A', v }));
    expect(await sumOf({ data: rows })).toBe('13.625');
    const reference = { data: 'from;band\n0,5;a\n1.000;b\n' };
    const lookup = await createLookup({ reference, on: [], add: ['band'], range: { input: 'v', from: 'from' } });
    expect((await lookup.enrich(rows.toReversed())).match.map(({ band }) => band)).toEqual(['a', 'a']);
  });

  test.each([
    ['another delimiter', { data: 'k,v\nA,1.125\n' }],
    ['typed numbers', { data: [{ k: 'A', v: 1.125 }] }],
  ])('nor is a value settled by a file with %s', async (_, other) => {
    const reference = { files: [german, other] };
    const error = await failureOf(sumOf(reference));
    expect(error).toMatchObject({ code: 'ambiguous_value', value: '1.125' });
    expect(await sumOf(reference, curesOf(error)[0])).toBe('13.625');
  });
});

test('the matches from a database that is asked for keys speak for themselves', async () => {
  const values = {
    a: ['9', '10', null],
    b: ['9', 'NA'],
    c: ['31.01.2025', '02.11.2025'],
    d: ['x', 'y'],
    e: ['1.200', '3'],
  };
  const database = {
    describe: async () => [{ name: 'k' }, { name: 'v' }],
    fetch: async (keys) => keys.map(([k]) => values[k].map((v) => ({ k, v }))),
  };
  const add = [{ column: 'v', aggregate: 'max' }];
  const lookup = await createLookup({ reference: { database }, on: ['k'], cache: 'none', add });
  const { match } = await lookup.enrich(['a', 'c', 'd', 'e'].map((k) => ({ k })));
  expect(match.map(({ v }) => v)).toEqual(['10', '02.11.2025', 'y', '3']);
  expect((await failureOf(lookup.get({ k: 'b' }))).message).toMatch(/"NA".*NULL in the query/);
});

test.each([
  ['31.01.2025', '2025-01-31', 'type: "date", inputFormat: "d.M.yyyy"'],
  ['1200.5', '"1,200.50"', 'type: "decimal", referenceFormat: "0,000.0"'],
  ['"1 200,5"', '1200.5', 'type: "decimal", inputFormat: "0 000,0"'],
])('a hint names the formats under which %s would find %s', async (key, wanted, cure) => {
  const lookup = { reference: { data: `k,v\n${wanted},1\n` }, on: ['k'] };
  const { report } = await runText({ data: `k,n\n${key},1\n` }, lookup, { explainMisses: true });
  expect(report.lookups[0].hint).toContain(cure);
});

test('the t and f of PostgreSQL are booleans', async () => {
  const lookup = { reference: { data: 'k|v\ntrue|yes\nfalse|no\n' }, on: [{ input: 'k', type: 'boolean' }] };
  expect(lastFields((await runText({ data: 'k\nt\nF\n', delimiter: '|' }, lookup)).match)).toEqual(['yes', 'no']);
});

test('the parts of a split key that find nothing are counted, where other parts matched', async () => {
  const reference = { data: 'k,price\npen,1\npad,2\n' };
  const lookup = { reference, on: [{ input: 'k', split: '+' }], add: [{ column: 'price', aggregate: 'sum' }] };
  const { report } = await runText({ data: 'k\npen+inc+pad\npen+pen\nnone\npad+x\n' }, lookup);
  expect(report.warnings).toMatchObject([{ code: 'unmatched_parts', message: expect.stringContaining('2 parts') }]);
});

describe.each(['the reference', 'a cache file'])('a boundary, over %s', (kind) => {
  async function run(keys, rows, key) {
    const lookup = { reference: { data: lines(['k|v', ...rows]) }, on: [{ input: 'k', ...key }] };
    const used = kind === 'a cache file' ? { reference: await cacheFileOf(lookup), on: ['k'] } : lookup;
    const { match, report } = await runText({ data: lines(['k', ...keys]), delimiter: '|' }, used);
    return [lastFields(match), report.warnings.map(({ code }) => code)];
  }

  test('ends a prefix', async () => {
    const keys = ['/blog', '/blog/a', '/blogger', '/shop/x', '/shop'];
    const key = { match: 'prefix', boundary: '/' };
    expect(await run(keys, ['/blog|b', '/shop/|s', '/|root'], key)).toEqual([['b', 'b', 'root', 's', 's'], []]);
  });

  test('starts a suffix, and a list of domains with none gets a warning', async () => {
    const keys = ['example.org', 'MAIL.example.org', 'notexample.org'];
    const key = { match: 'suffix', boundary: '.' };
    expect(await run(keys, ['example.org|e'], key)).toEqual([['e', 'e', ''], []]);
    expect(await run(keys, ['.example.org|e'], key)).toEqual([['e', 'e', ''], []]);
    expect((await run(keys, ['example.org|e'], { match: 'suffix' }))[1]).toEqual(['suffix_without_boundary']);
  });
});
