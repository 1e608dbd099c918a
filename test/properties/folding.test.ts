import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareRules } from '../../src/index.ts';
import { runText } from '../harness.ts';
import { fold, foldCase, RULES } from '../plain/fold.ts';
import { findProgram, lacks } from '../programs.ts';
import { oneOf, rule, textOf } from './arbitraries.ts';
import { forAll } from './harness.ts';

const EVERY_CHARACTER = Array.from({ length: 0x110000 - 0x800 }, (_, at) =>
  String.fromCodePoint(at < 0xd800 ? at : at + 0x800),
);
/** Leaves out what has no case, form or mark: the unassigned, the private, and the ideographs. */
const FOLDABLE = EVERY_CHARACTER.filter((character) => !/[\p{Cn}\p{Co}\p{Unified_Ideograph}]/u.test(character));

/** For each text, the place of the first that the kernel takes for the same key. */
async function kernelGroups(texts, compare) {
  const data = `nth,sku\n${texts.map((text, at) => `${at},"${text.replaceAll('"', '""')}"\n`).join('')}`;
  const file = { data, nullText: 'no text is NULL' };
  const add = [{ column: 'nth', replace: 'sku' }];
  const { match } = await runText(file, { reference: file, compare, add }, { output: { header: false } });
  return match
    .trimEnd()
    .split('\n')
    .map((line) => Number(line.slice(line.indexOf(',') + 1)));
}

function plainGroups(texts, compare) {
  const firsts = new Map();
  return texts.map((text, at) => {
    const key = fold(text, compare);
    if (!firsts.has(key)) firsts.set(key, at);
    return firsts.get(key);
  });
}

const codesOf = (text) => Array.from(text, (character) => character.codePointAt(0).toString(16)).join(' ');

/** Each text is also set beside its folded form, which a second folding must not change. */
async function expectSameGroups(given, compare) {
  const texts = [...given, ...given.map((text) => fold(text, compare)).filter((text, at) => text !== given[at])];
  const [actual, expected] = [await kernelGroups(texts, compare), plainGroups(texts, compare)];
  const wrong = texts.flatMap((text, at) =>
    actual[at] === expected[at] && expected[at] < given.length
      ? []
      : { text: codesOf(text), kernel: codesOf(texts[actual[at]]), plain: codesOf(texts[expected[at]]) },
  );
  expect(wrong.slice(0, 10)).toEqual([]);
}

test('every code point folds as in the plain rule, under loose', () => expectSameGroups(EVERY_CHARACTER, 'loose'));

test.each([
  ...['ci', 'ci_ai', 'Turkish_CI_AS', 'Turkish_CI_AI', 'Latin1_General_CS_AI_KS_WS'],
  ...['ignoreCase', 'normalize', 'ignoreWidth', 'ignoreKana'].map((name) => ({ [name]: true })),
])('every character with a case, form or mark folds as in the plain rule, under %j', (compare) =>
  expectSameGroups(FOLDABLE, compare),
);

test.each([
  ['a breve from its и', 'и\u0306', 'ci_ai'],
  ['a dot from its I', 'I\u0307', 'Turkish_CI_AS'],
])('only a mark that stands in the way parts %s', (_, [letter, above], compare) => {
  const marks = FOLDABLE.filter((character) => /\p{M}/u.test(character));
  const between = marks.map((mark) => letter + mark + above);
  return expectSameGroups(between, compare);
});

const python = findProgram('python3');
test.skipIf(lacks('Python', python))("the plain case folding equates what Python's does", () => {
  const script = `import json, unicodedata as u
print(json.dumps([[c, c.casefold()] for c in map(chr, range(0x1f000)) if u.category(c) not in ("Cn", "Co", "Cs", "Lo")]))`;
  const pairs = JSON.parse(execFileSync(python, ['-c', script], { maxBuffer: 1 << 24 }));
  expect(pairs.filter(([character, folded]) => foldCase(character) !== foldCase(folded))).toEqual([]);
  const countOf = (change) => new Set(pairs.map(change)).size;
  expect(countOf(([character]) => foldCase(character))).toBe(countOf(([, folded]) => folded));
});

/** Letters and marks that act on each other, in families small enough for random strings to meet. */
const FAMILIES = [
  'iIıİ\u0307\u0323\u0301\u0328\u0338\u0483',
  'иИйЙӣ\u0306\u0304\u0323\u0483',
  'sSßẞſσςΣ',
  'αᾳᾼΑιΙ\u0345\u0301\u0313',
  'かカがガｶﾞ\u3099ゝヾヷわ',
  'eEéÉ\u0301\u0323\u0338ｅ=≠',
  'æÆǽaeøǿo\u0301',
  '가각\u1100\u1161\u11a8ㄱﾡ',
  '0０7a \u3000\u00a0\t\u0301',
  'कि\u093c\u0958\u094d\u0301',
];
const texts = fc
  .oneof(oneOf(...FAMILIES), fc.array(oneOf(...FAMILIES[0], ...FOLDABLE), { minLength: 1, maxLength: 4 }))
  .chain((family) => fc.array(textOf([...family], 4), { minLength: 1, maxLength: 150, size: 'max' }));

test('random strings fold as in the plain rule, and folding twice changes nothing', () =>
  forAll(400, fc.tuple(texts, rule, oneOf('', '', 'Sixteen bytes: A')), ([some, compare, prefix]) =>
    expectSameGroups(
      some.map((text) => prefix + text),
      compare,
    ),
  ));

test('what a rule equates, every looser rule equates', () =>
  forAll(150, texts, async (some) => {
    const groups = [];
    for (const name of Object.keys(RULES).slice(0, 4)) groups.push(await kernelGroups(some, name));
    for (const [at, looser] of groups.slice(1).entries())
      expect(groups[at].map((first) => looser[first])).toEqual(looser);
  }));

test('a run gives a hint wherever a comparison finds a reference key that is near', async () => {
  const noise = oneOf('', '', '0', ' ', '\t', '\u00a0', '\u200b', '\u3164', '\u0301', '-', '.', ',');
  const spelling = fc
    .tuple(noise, oneOf('a', 'A', 'á', '7', '07'), noise, oneOf('1', '１', ''), noise)
    .map((parts) => parts.join(''));
  const seen = new Set();
  await forAll(400, fc.tuple(spelling, spelling), async ([missed, held]) => {
    const lookup = { reference: { data: [{ k: held }] }, on: ['k'], noMatch: 'ignore' };
    const input = { data: `k\n"${missed}"\n` };
    const { unmatched } = await compareRules(input, lookup, { rules: ['strict'] });
    const { report } = await runText(input, lookup, { explainMisses: true });
    const reasons = unmatched[0]?.reasons ?? [];
    for (const reason of reasons) seen.add(reason);
    expect(report.lookups[0].hint !== undefined).toBe(reasons.length > 0);
  });
  expect([...seen]).toEqual(expect.arrayContaining(['case', 'symbols', 'invisible']));
});
