import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildCacheFile, createLookup } from '../../src/index.ts';
import { collector, failureOf, runText } from '../harness.ts';
import { termsIn } from '../plain/terms.ts';
import { maybe, oneOf } from '../properties/arbitraries.ts';
import { forAll } from '../properties/harness.ts';

const on = [{ input: 'text', reference: 'term', match: 'term' }];
const lookupOf = (terms, options) =>
  createLookup({ reference: { data: terms.map((term, id) => ({ term, id })) }, on, noMatch: 'drop', ...options });

test.each([
  ['whole words', ['pump'], 'pumpkin pump2 (pump)', ['pump 1']],
  ['any gap between words', ['water pump'], 'Water-pump, water,  PUMP water_pump', ['water pump 3']],
  ['no phrase across a sentence or a line', ['water pump'], 'water. Pump water\npump water? pump', []],
  [
    'symbols that a term has',
    ['C++', 'C', 'AT&T', '.NET'],
    'C++ and C, AT & T, at t, ASP.NET net',
    ['C++ 1', 'C 1', 'AT&T 1', '.NET 1'],
  ],
  ['a point that a term has', ['St. Louis'], 'in St. Louis', ['St. Louis 1']],
  ['the leftmost, then the longest', ['b c d', 'a b', 'a', 'd'], 'a b c d', ['a b 1', 'd 1']],
  [
    'plurals',
    ['box', 'city', 'day', 'car', 'hero', 'a'],
    'boxes cities days cares heroes as',
    ['box 1', 'city 1', 'day 1', 'hero 1'],
  ],
  ['no common word as a plural', ['IT', 'it', 'HI', 'wa', 'new', 'DOE', 'US'], 'its ITS his was news does uses', []],
  [
    'the plural of a code as codes are written',
    ['TV', 'LA', 'PC', 'OS'],
    'TVs in Las Vegas, 4 pcs, OSes',
    ['TV 1', 'OS 1'],
  ],
  [
    'the plurals of short words',
    ['ad', 'FEE', 'ATM', 'smart TV'],
    'ADS fees atms smart tvs',
    ['ad 1', 'FEE 1', 'ATM 1', 'smart TV 1'],
  ],
  [
    'either apostrophe on either side',
    ["Rosa's Diner", 'Macy’s', "Dunkin'", '’em', "м'ята"],
    "Rosa’s Diner, Rosa's Diner, Macy's Macy’s Macy´s, Dunkin’ 'em мʼята",
    ["Rosa's Diner 2", 'Macy’s 3', "Dunkin' 1", '’em 1', "м'ята 1"],
  ],
  ['typeset hyphens and quotes', ['e-mail', '12" pipe'], 'e‑mail e–mail, 12” pipe', ['e-mail 2', '12" pipe 1']],
  ['signs that tell names apart', ['C++', 'C#', 'C'], 'C#, c++17 and C#.', ['C++ 1', 'C# 2']],
  ['no letter inside a signed name', ['C', 'F', 'A+'], 'C++ C# F#9 A++', []],
  [
    'signs that are no part of a name',
    ['vitamin C', 'store'],
    'vitamin C+zinc at store#12',
    ['vitamin C 1', 'store 1'],
  ],
  ['a plural that is a term', ['glass', 'glasses'], 'glasses', ['glasses 1']],
  ['scripts without spaces', ['東京', 'iPhone', 'กิน'], '在東京都用iPhone的ไปกินข้าว', ['東京 1', 'iPhone 1', 'กิน 1']],
  ['accents as part of a word', ['cafe', 'Straße'], 'café STRASSE', ['Straße 1']],
])('%s', async (_, terms, text, expected) => {
  const { match } = await (await lookupOf(terms, { duplicates: 'all' })).enrich([{ text }]);
  expect(match.map(({ Term, Frequency }) => `${Term} ${Frequency}`)).toEqual(expected);
});

test('the index equals a plain search', () => {
  const word = oneOf(
    'ab',
    'AB',
    'abs',
    'ABs',
    'c',
    'ax',
    'axes',
    'by',
    'bies',
    'é',
    '7',
    '東',
    '京',
    'กิ',
    'long'.repeat(5),
  );
  const gap = oneOf(
    ' ',
    ' ',
    ' ',
    '',
    '  ',
    '-',
    ' - ',
    '. ',
    '.',
    '++',
    '+',
    '#',
    "'",
    '’',
    '\n',
    '。',
    '—',
    ' '.repeat(20),
  );
  const textOf = (most) =>
    fc
      .tuple(maybe(oneOf('.', ' ')), fc.array(fc.tuple(word, gap), { minLength: 1, maxLength: most, size: 'max' }))
      .map((parts) => parts.flat(2).join(''));
  const jobs = fc.tuple(
    fc.array(textOf(2), { minLength: 1, maxLength: 25, size: 'max' }),
    // Long runs of ASCII are cut into words another way.
    fc.array(
      fc.oneof(
        textOf(30),
        textOf(30).map((text) => text.replace(/[^\n -~]/g, '')),
      ),
      { maxLength: 6 },
    ),
    oneOf('first', 'last', 'all'),
  );
  return forAll(150, fc.noBias(jobs), async ([terms, texts, duplicates]) => {
    const chosen = (found) => ({ first: found.slice(0, 1), last: found.slice(-1), all: found })[duplicates];
    const { match } = await (await lookupOf(terms, { duplicates })).enrich(texts.map((text) => ({ text })));
    expect(match).toEqual(texts.flatMap((text) => chosen(termsIn(text, terms)).map((found) => ({ text, ...found }))));
  });
});

test('beside an equal key, from a cache file, with an aggregate', async () => {
  const keys = ['language', ...on];
  const file = collector();
  await buildCacheFile(
    { reference: { data: 'language,term,topic\nen,gift,present\nde,Gift,poison\nde,Hut,hat\n' }, on: keys },
    file.stream,
  );
  const lookup = {
    reference: { cacheFile: { data: file.bytes() } },
    on: keys,
    add: [{ column: 'topic', aggregate: 'list' }],
  };
  const { match } = await runText('language,text\nde,Hut und Gift\nen,a gift in a hut\nfr,gift\n', lookup);
  expect(match).toBe(
    'language,text,Term,Frequency,topic\nde,Hut und Gift,Gift,1,poison; hat\nen,a gift in a hut,gift,1,present\nfr,gift,,,\n',
  );
});

test.each(['+++', 'word '.repeat(33)])('%j can be no term, and a blank one is passed over', async (term) => {
  expect(await failureOf(lookupOf([' ', null, term]))).toMatchObject({
    code: 'invalid_key',
    source: 'reference',
    line: 3,
  });
});

test('a rule that drops the spaces is refused', async () => {
  expect((await failureOf(lookupOf(['a'], { compare: { ignoreSymbols: true } }))).code).toBe('invalid_job');
});
