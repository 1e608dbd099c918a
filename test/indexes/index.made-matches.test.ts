// Fuzzy and term matches are made for each input row, so a batch must not hold them all at once.
import { expect, test, vi } from 'vitest';
import { createLookup } from '../../src/index.ts';
import { collector } from '../harness.ts';

const REPEATS = 1500;
const TEXTS = 400;
/** All the matches at once would take over 30 MB. */
const MOST_BYTES = 12 << 20;

const lines = (count, make) => Array.from({ length: count }, (_, at) => `${make(at)}\n`).join('');
const reference = `name,n\n${lines(REPEATS, (at) => `northwind traders,${at}`)}${lines(TEXTS, (at) => `w${at},0`)}`;
// No two texts have the same matches or the same key.
const INPUTS = {
  term: `text\n${lines(TEXTS, (at) => `northwind traders w${at}`)}`,
  fuzzy: `text\n${lines(TEXTS, (at) => `northwind traders ${'xyz'[at % 3]}${at.toString(36)}`)}`,
};
const MATCHES = { term: REPEATS + 1, fuzzy: REPEATS };

async function run(match, options, output) {
  const fuzzy = match === 'fuzzy' ? { minConfidence: 0 } : undefined;
  const on = [{ input: 'text', reference: 'name', match }];
  const instantiate = vi.spyOn(WebAssembly, 'instantiate');
  const lookup = await createLookup({ reference: { data: reference }, on, fuzzy, ...options });
  const made = await instantiate.mock.results.at(-1).value;
  instantiate.mockRestore();
  await lookup.run({ data: INPUTS[match] }, { output });
  expect((made.instance ?? made).exports.peakBytes()).toBeLessThan(MOST_BYTES);
}

test.each(['term', 'fuzzy'])('%s matches are aggregated in little memory', async (match) => {
  const file = collector();
  const add = [
    { aggregate: 'count', as: 'count' },
    { column: 'n', aggregate: 'sum' },
  ];
  await run(match, { add }, { match: file.stream, columns: ['count', 'n'] });
  expect(file.text()).toBe(`count,n\n${lines(TEXTS, () => `${MATCHES[match]},${(REPEATS * (REPEATS - 1)) / 2}`)}`);
});

test.each(['term', 'fuzzy'])('%s matches are written, and marked as used, in little memory', async (match) => {
  const [file, unused] = [collector(), collector()];
  await run(match, { duplicates: 'all', unused: unused.stream }, { match: file.stream, columns: ['n'] });
  const each = lines(MATCHES[match], (at) => at % REPEATS);
  expect(file.text() === `n\n${each.repeat(TEXTS)}`).toBe(true);
});
