import { describe, expect, onTestFinished, test } from 'vitest';
import { below, pick, seededRandom } from '../../bench/data/random.mjs';
import { buildCacheFile, createLookup } from '../../src/index.ts';
import { filesOfRun } from '../../src/job/files.ts';
import { collector, failureOf } from '../harness.ts';
import { scoresOf } from './fuzzy-twin.ts';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const FUZZY = [{ input: 'name', match: 'fuzzy' }];
const ALL = { minConfidence: 0, maxMatches: 100 };
const FIRMS = ['Northwind Traders', 'Contoso Pharmaceuticals', 'Wide World Importers', 'Tailspin Toys'];
const tableOf = (names) => ({ data: names.map((name, id) => ({ name, id: `${id}` })) });

async function open(reference, options) {
  const lookup = await createLookup({ reference, on: FUZZY, noMatch: 'ignore', ...options });
  onTestFinished(() => lookup.close());
  return lookup;
}

async function matches(names, inputs, options) {
  const lookup = await open(tableOf(names), { add: [{ column: 'name', as: 'found' }], ...options });
  return (await lookup.enrich(inputs.map((name) => ({ name })))).match;
}

async function run(lookup, data, options) {
  const match = collector();
  const report = await lookup.run({ data }, { output: { match: match.stream }, ...options });
  return { lines: match.text().trimEnd().split('\n'), report };
}

test('scores as its plain twin does', async () => {
  const random = seededRandom(17);
  for (let round = 0; round < 60; round++) {
    const letters = [...pick(['abc', 'abcdefgh12', 'абвгд', 'ab中国银行', 'ax0125', '00125.,/'], random)];
    const longest = letters.includes('0') ? [2, 3, 5] : [3, 7, 40];
    const word = () => times(1 + below(pick(longest, random), random), () => pick(letters, random)).join('');
    const words = times(8, word);
    const gaps = [' ', ' ', ' ', '-', ' (', ') ', "'", '+ ', '# ', '- ', ' -', ' $'];
    const part = () => pick(random() < 0.8 ? words : [word()], random) + pick(gaps, random);
    const text = () =>
      `${times(1 + below(5, random), part)
        .join('')
        .slice(0, 90)}.`;
    const keys = [...new Set(times(1 + below(16, random), text))];
    const inputs = [...new Set(times(5, text))].filter((input) => !keys.includes(input));
    const found = await matches(keys, inputs, { fuzzy: ALL });
    for (const input of inputs) {
      const expected = scoresOf(input, keys);
      const rows = found.filter((row) => row.name === input && row.found !== null);
      expect(rows.map((row) => row.found).sort()).toEqual([...expected.keys()].sort());
      for (const [at, row] of rows.entries()) {
        const [similarity, confidence] = expected.get(row.found);
        expect(Math.abs(row._Similarity - similarity), `${input} ${row.found}`).toBeLessThan(0.0015);
        expect(Math.abs(row._Confidence - confidence), `${input} ${row.found}`).toBeLessThan(0.0015);
        expect(Number(row._Confidence)).toBeLessThanOrEqual(Number(rows[at - 1]?._Confidence ?? 1));
      }
    }
  }
});

describe('with the default settings', () => {
  const KEYS = [
    ...FIRMS,
    ...['12 Baker Street, London', '21 Baker Street, London', '7 Mill Road, Leeds'],
    ...[
      'ООО «Северная верфь»',
      'ПАО Южный машиностроительный завод',
      '中国工商银行股份有限公司',
      '中国建设银行股份有限公司',
    ],
  ];
  test.each([
    ['Traders, Nortwind', 'Northwind Traders'],
    ['Contoso Pharma', 'Contoso Pharmaceuticals'],
    ['TAIL-SPIN TOYS', 'Tailspin Toys'],
    ['21 Baker St London', '21 Baker Street, London'],
    ['9 Mill Lane, York', null],
    ['Северная верьфь', 'ООО «Северная верфь»'],
    ['中国工商银行', '中国工商银行股份有限公司'],
    ['Adventure Works', null],
    ['?', null],
    [null, null],
  ])('%s finds %s', async (input, expected) => {
    expect((await matches(KEYS, [input]))[0].found).toBe(expected);
  });
});

test('a close runner-up lowers the confidence, and not the similarity', async () => {
  const [alone] = await matches([...FIRMS, 'Fabrikam North'], ['Fabrikam'], { fuzzy: ALL });
  const [first, second] = await matches([...FIRMS, 'Fabrikam North', 'Fabrikam South'], ['Fabrikam'], { fuzzy: ALL });
  expect([first.found, second.found, first._Similarity]).toEqual([
    'Fabrikam North',
    'Fabrikam South',
    alone._Similarity,
  ]);
  expect(Number(first._Confidence)).toBeLessThan(Math.min(0.5, alone._Confidence));
});

test('a fallback has its own rule, shows what it found, and gives exact rows 1', async () => {
  const lookup = await open(tableOf(FIRMS), { on: ['name'], fallback: { on: FUZZY } });
  const { lines, report } = await run(lookup, 'name\nTailspin Toys\nTAILSPIN TOYS\nTailspin Toy\nzzzz\n');
  expect(lines).toEqual([
    'name,name_ref,id,_Similarity,_Confidence',
    'Tailspin Toys,Tailspin Toys,3,1.000,1.000',
    'TAILSPIN TOYS,Tailspin Toys,3,1.000,1.000',
    expect.stringMatching(/^Tailspin Toy,Tailspin Toys,3,0\.9\d\d,0\.\d{3}$/),
    'zzzz,,,,',
  ]);
  expect(report.lookups[0]).toMatchObject({ compare: 'strict', fallback: { compare: 'loose' } });
});

test('several keys each get a similarity and may have a threshold, and one may be NULL', async () => {
  const reference = { data: 'land,given,family,id\nUS,Mitchell,Maxon,1\nAU,Mitchell,Maxon,2\nAU,Ada,Byron,3\n' };
  const on = [{ input: 'given', match: 'fuzzy' }, 'land', { input: 'family', match: 'fuzzy', minSimilarity: 0.9 }];
  const lookup = await open(reference, { on, add: ['id'], fuzzy: { minConfidence: 0 } });
  const { lines } = await run(lookup, 'land,given,family\nAU,,Maxon\nAU,Mitchell,Mason\nFR,Ada,Byron\nAU,,\n');
  expect(lines[0]).toBe('land,given,family,id,_Similarity,_Confidence,_Similarity_given,_Similarity_family');
  expect(lines[1]).toMatch(/^AU,,Maxon,2,0\.\d+,0\.\d+,0\.000,1\.000$/);
  expect(lines.slice(2)).toEqual(['AU,Mitchell,Mason,,,,,', 'FR,Ada,Byron,,,,,', 'AU,,,,,,,']);
});

describe('decisions', () => {
  const on = [{ input: 'firm', reference: 'name', match: 'fuzzy' }];
  const settled = (data) =>
    open(tableOf(FIRMS), { on, add: ['id'], fuzzy: { minSimilarity: 0.5, decisions: { data } } });

  test('settle a pair under the rule, the last line winning, and warn of a key that is gone', async () => {
    const lookup = await settled(
      'name,firm\nTailspin Toys,WWI\nWide World Importers,wwi\n,Tailspin Toy\nGone,Northwind Trader\n',
    );
    const { lines, report } = await run(lookup, 'firm\nWWI\nTailspin Toy\nNorthwind Trader\n');
    expect(lines.slice(1)).toEqual([
      expect.stringMatching(/^WWI,2,0\.\d+,1\.000$/),
      'Tailspin Toy,,,',
      'Northwind Trader,,,',
    ]);
    expect(report.warnings).toMatchObject([
      { code: 'stale_decisions', message: expect.stringContaining('"Gone" (line 5)') },
    ]);
  });

  test('lose the apostrophe that keeps a spreadsheet from running a key', async () => {
    const lookup = await settled("firm,name\n'=WWI,Wide World Importers\n''@x,Tailspin Toys\n't Hart,Tailspin Toys\n");
    const { lines } = await run(lookup, "firm\n=WWI\n'@x\n't Hart\n@x\n");
    expect(lines.slice(1).map((line) => line.split(',')[1])).toEqual(['2', '3', '3', '']);
  });

  test('are named in their errors', async () => {
    const error = await failureOf(settled(new File(['firm,name\na,b,c\n'], 'settled.csv')));
    expect(error.message).toMatch(/^Line 2 of the decisions settled.csv: /);
    expect(error).toMatchObject({ file: 'settled.csv', line: 2 });
    expect(error.source).toBeUndefined();
  });

  test('need both sides', async () => {
    expect((await failureOf(settled('firm\nWWI\n'))).message).toContain('need 2 columns');
  });

  test('are among the files that a job reads', () => {
    const lookups = [{ reference: {}, fallback: { fuzzy: { decisions: { file: 'settled.csv' } } } }];
    expect(filesOfRun({ input: {}, lookups })).toEqual([{ path: 'settled.csv', role: 'decisions', isWritten: false }]);
  });
});

test.each([['name'], FUZZY])('a cache file built on %j answers as its rows do', async (key) => {
  const file = collector();
  await buildCacheFile({ reference: tableOf(FIRMS), on: [key] }, file.stream);
  const [cached, plain] = [await open({ cacheFile: { data: file.bytes() } }), await open(tableOf(FIRMS))];
  const row = { name: 'Tailspin Toy' };
  expect(await cached.get(row)).toEqual({ ...(await plain.get(row)), id: '3' });
});

test('a fuzzy fallback over an exact cache file keeps its own rule', async () => {
  const file = collector();
  await buildCacheFile({ reference: tableOf(FIRMS), on: ['name'] }, file.stream);
  const lookup = await open({ cacheFile: { data: file.bytes() } }, { on: ['name'], fallback: { on: FUZZY } });
  expect(await lookup.get({ name: 'TAILSPIN TOY' })).toMatchObject({ id: '3' });
});

test('finds a row among many that are nearly alike, and more matches leave the first as it is', async () => {
  const names = times(30_000, (at) => `Customer account number ${at}`);
  const [one] = await matches(names, ['Custmer acount number 27182']);
  const many = await matches(names, ['Custmer acount number 27182'], { fuzzy: ALL });
  expect([one.found, many.length, many[0]]).toEqual([names[27_182], 100, one]);
});

test('reads the start of a very long key, and calls it equal only if all of it is', async () => {
  const long = `Tailspin ${'toys and games '.repeat(50_000)}`;
  const found = await matches([...FIRMS, long], [long, `${long}too`]);
  expect(found.map((row) => Number(row._Similarity))).toEqual([1, 0.999]);
});

test('is offered after a run for names, and not for codes', async () => {
  const lookup = await open(tableOf([...FIRMS, 'ORDER-10001']), { on: ['name'] });
  const hintFor = async (key) => (await run(lookup, `name\n${key}\n`, { explainMisses: true })).report.lookups[0];
  expect(await hintFor('Nortwind Traders')).toMatchObject({ cures: [{ option: 'match', value: 'fuzzy' }] });
  expect([(await hintFor('ORDER-1000')).hint, (await hintFor('Adventure Works')).hint]).toEqual([undefined, undefined]);
});

test.each([
  [{ on: ['name'], fuzzy: {} }, 'needs a key with'],
  [{ on: [{ input: 'name', minSimilarity: 0.5 }] }, 'minSimilarity'],
  [{ cache: 'partial' }, 'full'],
  [{ fuzzy: { maxMatches: 101 } }, '100 or less'],
  [{ fuzzy: { maxMatches: 2 }, duplicates: 'fail' }, 'reference order'],
])('refuses %j', async (options, reason) => {
  expect(await failureOf(open(tableOf(FIRMS), options))).toMatchObject({
    code: 'invalid_job',
    message: expect.stringContaining(reason),
  });
});
