import { describe, expect, test } from 'vitest';
import { compareRules } from '../../src/index.ts';
import { failureOf, runText } from '../harness.ts';

const column = (...keys) => `sku\n${keys.map((key) => `"${key}"\n`).join('')}`;
async function hintOf(keys, referenceKeys, lookup = {}) {
  const options = { reference: column(...referenceKeys), noMatch: 'ignore', ...lookup };
  return (await runText(column(...keys), options, { explainMisses: true })).report.lookups[0].hint;
}

describe.each([
  ['A B\u200b', 'a zero-width space (U+200B)'],
  ['\ufeffA B', 'a byte order mark (U+FEFF)'],
  ['A\xad B', 'a soft hyphen (U+00AD)'],
  ['A\xa0B', 'a no-break space (U+00A0)'],
  ['A B\xa0', 'a no-break space (U+00A0)'],
  ['\u202aA B\u202c', 'a direction mark (U+202A) and a direction mark (U+202C)'],
  ['A\tB', 'a tab (U+0009)'],
  ['A B\x1a', 'a control character (U+001A)'],
  ['A\x7f B', 'a control character (U+007F)'],
  ['A B\u3164', 'U+3164'],
])('the key %j', (key, name) => {
  test('is explained by the error', async () => {
    const { message } = await failureOf(runText(column(key), { reference: column('A B'), noMatch: 'fail' }));
    expect(message).toContain(`the input has ${name}`);
  });

  test('is explained when the reference has it', async () => {
    expect(await hintOf(['A B'], ['C', key])).toContain(`the reference has ${name}`);
  });
});

test.each(['ignore', 'drop', 'no-match-output', 'error-output'])('misses under %s get the hint', async (noMatch) => {
  expect(await hintOf(['A\u200b'], ['A'], { noMatch, compare: 'loose' })).toBe(
    '"A\\u{200b}" differs from the reference\'s "A" by an invisible character: the input has a zero-width space (U+200B). No rule ignores that, so clean the key.',
  );
});

test('a more common cause does not hide it', async () => {
  expect(await hintOf(['a', 'b', 'C\u200e'], ['A', 'B', 'C'])).toMatch(/letter case.*a direction mark/);
});

test('it is not blamed for a key that would miss anyway', async () => {
  expect(await hintOf(['Z\u200b'], ['A'])).toBeUndefined();
});

test('it is named in the value of a range, and in a typed key', async () => {
  const range = { input: 'sku', from: 'from', to: 'to' };
  const ranged = { reference: 'from,to\n1,9\n', on: [], range };
  expect((await failureOf(hintOf(['5\u200b'], [], ranged))).message).toContain('U+200B');
  const typed = { on: [{ input: 'sku', type: 'integer' }] };
  expect((await failureOf(hintOf(['5\u200e'], ['5'], typed))).message).toContain('a direction mark (U+200E)');
});

test('comparing rules finds every such character, and offers no cure', async () => {
  const characters = Array.from({ length: 0xe0200 }, (_, code) => String.fromCodePoint(code)).filter((character) =>
    /[\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(character),
  );
  // Ignoring accents does drop the combining grapheme joiner.
  const keys = characters.filter((character) => character !== '\u034f').map((character) => `a${character}b`);
  const lookup = { reference: { data: column('AB', 'A B') }, on: ['sku'] };
  const { unmatched } = await compareRules({ data: column(...keys) }, lookup, { rules: ['strict', 'ci'], limit: 1000 });
  expect(unmatched.map(({ reasons, cure }) => [reasons, cure])).toEqual(
    keys.map(() => [['case', 'invisible'], undefined]),
  );
});
