import { city } from '../data/cells.mjs';
import { below, skewed } from '../data/random.mjs';
import { race } from '../harness/race.mjs';

/** No word ends in s, so that a peer which knows no plurals finds the same. */
const SYLLABLES = [...'bcdfgklmnprtvz'].flatMap((consonant) => [...'aeiou'].map((vowel) => consonant + vowel));
const WORDS_A_ROW = 75;
const COMMON_WORDS = 50_000;

const wordOf = (number) =>
  SYLLABLES[number % SYLLABLES.length] +
  (number >= SYLLABLES.length ? wordOf(Math.floor(number / SYLLABLES.length)) : '');
/** Every third term is a phrase. */
const termOf = (id) => wordOf(COMMON_WORDS + id) + (id % 3 === 0 ? ` ${wordOf(id % 1000)}` : '');

function tables({ rows, referenceRows }) {
  function textOf(random) {
    const word = () =>
      below(50, random) === 0 ? termOf(below(referenceRows, random)) : wordOf(skewed(COMMON_WORDS, random));
    return Array.from({ length: WORDS_A_ROW }, word)
      .join(' ')
      .replace(/^./, (first) => first.toUpperCase());
  }
  return {
    input: { header: ['id', 'text'], rows, cells: (row, random) => [row, `${textOf(random)}.`] },
    terms: { header: ['term', 'topic'], rows: referenceRows, cells: (row, random) => [termOf(row), city(random)] },
  };
}

export default async function terms(settings) {
  const lookups = [{ reference: 'terms', on: [{ input: 'text', reference: 'term', match: 'term' }], add: ['topic'] }];
  const workload = { name: 'texts', rows: 290_000, referenceRows: 100_000, tables, lookups };
  const peers = ['@monyone/aho-corasick', '@monyone/aho-corasick/fast', 'ahocorasick'].map((library) => ({
    ...{ name: library, module: 'aho-corasick', options: { library }, atLeast: 5 },
  }));
  return [
    await race(
      {
        title: '100 MB of text against 100,000 terms',
        workload,
        contenders: [{ name: 'rowmatch', isUnreleased: true }, ...peers],
      },
      settings,
    ),
  ];
}
