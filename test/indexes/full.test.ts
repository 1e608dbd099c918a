import { tableFromArrays, tableToIPC } from '@uwdata/flechette';
import { describe, expect, test } from 'vitest';
import { arrow } from '../../src/formats/arrow/index.ts';
import { compareRules, createLookup } from '../../src/index.ts';
import { failureOf, runText, STOCK } from '../harness.ts';

const key = (options) => ({ on: [{ input: 'sku', ...options }] });
const added = (options) => ({ add: [{ column: 'bin', ...options }] });
const live = { reference: { database: async () => [] }, add: ['bin'], cache: 'partial' };

test.each([
  [key({ inputTransform: { first: 1, last: 1 } }), 'exactly one of'],
  [key({ inputTransform: [{}] }), 'exactly one of'],
  [key({ inputTransform: { frist: 1 } }), 'Did you mean "first"?'],
  [key({ referenceTransform: { pattern: '(' } }), 'does not work'],
  [key({ match: 'prefix', type: 'integer' }), 'needs `type: "text"`'],
  [key({ type: 'date', inputFormat: ['yyyyMMdd', 'ddMMyyyy'] }), 'two different days'],
  [key({ type: 'date', inputFormat: ['d MMM yy', 'yy MMM dd'] }), 'two different days'],
  [{ ...key({ match: 'suffix' }), cache: 'partial' }, 'needs `cache: "full"`'],
  [{ ...key({ match: 'prefix' }), range: { input: 'sku', from: 'bin' } }, 'two lookups'],
  [
    {
      on: [
        { input: 'sku', match: 'prefix' },
        { input: 'bin', match: 'prefix' },
      ],
    },
    'one key',
  ],
  [
    {
      on: [
        { input: 'sku', match: 'prefix' },
        { input: 'bin', match: 'network' },
      ],
    },
    'two lookups',
  ],
  [
    {
      on: [
        { input: 'sku', split: ',' },
        { input: 'bin', split: ',' },
      ],
    },
    'only one key',
  ],
  [{ range: { input: 'sku' } }, 'from, to or both'],
  [{ range: { input: 'sku', from: 'bin', toExclusive: true } }, 'a range with to'],
  [{ ...live, ...key({ referenceTransform: { first: 1 } }) }, 'as they are'],
  [added({ aggregate: 'count' }), 'no column'],
  [added({ aggregate: 'sum', distinct: true }), '`aggregate: "list"`'],
  [{ ...added({ aggregate: 'list' }), duplicates: 'all' }, 'one row of all the matches'],
  [{ add: [{ as: 'x' }] }, 'needs a column'],
])('%j is refused before the first row', async (options, words) => {
  const error = await failureOf(createLookup({ reference: { data: STOCK }, on: ['sku'], ...options }));
  expect([error.code, error.message]).toEqual(['invalid_job', expect.stringContaining(words)]);
});

test.each(['10.1.2.3/16', '10.0.0.0/33', '10.0.0.0/', '::/129', '10.0.0/8', '010.0.0.0/8', 'north'])(
  'the block %s names its line',
  async (block) => {
    const error = await failureOf(
      runText('sku\n', { ...key({ match: 'network' }), reference: `sku,bin\n::/0,a\n${block},b\n` }),
    );
    expect(error).toMatchObject({ code: 'invalid_key', source: 'reference', line: 3, value: block });
  },
);

test('a letter is no prefix of the same letter with an accent, unless accents are ignored', async () => {
  const reference = 'sku,bin\nCAF,short\nCAFE,long\n하,short\n';
  const found = async (compare) =>
    (await runText('sku\ncafés\n한국\n', { ...key({ match: 'prefix' }), reference, compare })).match;
  expect([await found('ci'), await found('ci_ai')]).toEqual([
    'sku,bin\ncafés,short\n한국,\n',
    'sku,bin\ncafés,long\n한국,\n',
  ]);
});

test('the same prefix twice is a duplicate key, and nested ones are not', async () => {
  const { report } = await runText('sku\n123\n', {
    ...key({ match: 'prefix' }),
    reference: 'sku,bin\n1,a\n12,b\n12,c\n,d\n,e\n',
  });
  expect([report.lookups[0].duplicateKeys, report.warnings.map(({ code }) => code)]).toEqual([1, ['duplicate_keys']]);
});

test('a range whose bounds are all addresses compares addresses', async () => {
  const reference = 'low,high,bin\n9.0.0.0,9.255.255.255,nine\n10.0.0.0,10.0.0.99,ten\n';
  const lookup = { on: [], range: { input: 'ip', from: 'low', to: 'high' }, reference, add: ['bin'] };
  const { match, report } = await runText('ip\n10.0.0.100\n10.0.0.9\n9.30.0.0\nnone\n', lookup);
  expect([match, report.lookups[0].rangeType, report.warnings]).toEqual([
    'ip,bin\n10.0.0.100,\n10.0.0.9,ten\n9.30.0.0,nine\nnone,\n',
    'ip',
    [],
  ]);
});

describe('a sum', () => {
  const sum = added({ aggregate: 'sum' });

  test('names the line of text, also under a key that nobody asks for', async () => {
    const error = await failureOf(runText('sku\nK1\n', { ...sum, reference: 'sku,bin\nK1,1\nK2,$1\n' }));
    expect(error).toMatchObject({ code: 'invalid_file', source: 'reference', line: 3, column: 'bin', value: '$1' });
  });

  test('over a live source is exact, and refuses text too', async () => {
    const database = async (keys) => keys.map(([sku]) => [{ bin: 0.1 }, { bin: sku === 'K1' ? '2e-1' : 'many' }]);
    const lookup = await createLookup({ ...sum, reference: { database }, on: ['sku'], cache: 'partial' });
    expect(await lookup.get({ sku: 'K1' })).toEqual({ bin: '0.3' });
    expect(await failureOf(lookup.get({ sku: 'K2' }))).toMatchObject({ code: 'invalid_file', value: 'many' });
  });
});

describe('a split key that is an array', () => {
  const reference = { data: 'tag,label\na,A\nb,B\n"a,b",both\n9007199254740993,long\n"é""",quote\n[1],text\n' };
  const lookup = {
    ...{ reference, on: [{ input: 'tags', reference: 'tag', split: ',' }], noMatch: 'ignore' },
    add: [{ column: 'label', aggregate: 'list', separator: '+' }],
  };
  const cases = [
    ['["b", " a", "b"]', 'B+A'],
    ['["a,b"]', 'both'],
    ['"a,b"', 'A+B'],
    ['"[1]"', 'text'],
    ['[ null, "", ["a"], {"a": "]"},\n 9007199254740993 , "\\u00e9\\"" ]', 'long+quote'],
    ['[]', null],
    ['[ ]', null],
  ];

  test.each([
    ['a mixed column', cases],
    ['a column of arrays', cases.filter(([tags]) => tags.startsWith('['))],
  ])('matches each element, in %s', async (_, rows) => {
    const input = { data: `[${rows.map(([tags]) => `{"tags": ${tags}}`)}]`, format: 'json' };
    const json = await runText(input, lookup, { output: { format: 'json' } });
    expect(JSON.parse(json.match).map(({ label }) => label)).toEqual(rows.map(([, label]) => label));
    const csv = await runText(input, lookup, { output: { format: 'csv', columns: ['label'] } });
    expect(csv.match.replaceAll('""', '')).toBe(`label\n${rows.map(([, label]) => `${label ?? ''}\n`).join('')}`);
  });

  test('does so in objects and in Arrow', async () => {
    const loaded = await createLookup(lookup);
    const tags = [['b', 'a,b'], [], ['a']];
    const { match } = await loaded.enrich([...tags, 'a,b'].map((each) => ({ tags: each })));
    expect(match.map(({ label }) => label)).toEqual(['B+both', null, 'A', 'A+B']);
    expect(await loaded.get({ tags: ['x', 'b'] })).toEqual({ label: 'B' });
    await loaded.close();

    const input = { data: tableToIPC(tableFromArrays({ tags }), {}), format: 'arrow' };
    const result = await runText(input, lookup, { use: [arrow()], output: { format: 'json' } });
    expect(JSON.parse(result.match).map(({ label }) => label)).toEqual(['B+both', null, 'A']);
  });
});

test('a list past the limit of a row is refused', async () => {
  const reference = `sku,bin\n${`K1,${'x'.repeat(2 ** 20)}\n`.repeat(17)}`;
  const error = await failureOf(runText('sku\nK2\nK1\n', { ...added({ aggregate: 'list' }), reference }));
  expect(error).toMatchObject({ code: 'limit_exceeded', source: 'input', line: 3 });
});

test('hints and comparisons speak of the derived key', async () => {
  const lookup = {
    reference: { data: 'domain,kind\nexample.org,shop\n' },
    on: [{ input: 'email', reference: 'domain', inputTransform: { after: '@' } }],
  };
  const input = { data: 'email\nann@Example.org\n' };
  expect((await failureOf(runText(input, { ...lookup, noMatch: 'fail' }))).message).toContain(
    '"Example.org" differs from the reference\'s "example.org"',
  );
  expect((await compareRules(input, lookup)).differences).toMatchObject([{ key: ['Example.org'], reasons: ['case'] }]);
});

test('symbols are a reason, but not between numbers', async () => {
  const lookup = { reference: { data: 'firm\nACME Inc\n15\n' }, on: ['firm'] };
  const { unmatched } = await compareRules({ data: 'firm\n"Acme, Inc."\n-1.5\n' }, lookup);
  expect(unmatched.map(({ reasons }) => reasons)).toEqual([['case', 'symbols'], []]);
  const [{ value: compare }] = unmatched[0].cures;
  expect(await (await createLookup({ ...lookup, compare })).get({ firm: 'Acme, Inc.' })).toEqual({});
});
