import { expect, test } from 'vitest';
import { runText } from '../harness.ts';
import { spyOnKernels } from '../properties/kernel-spy.ts';

const COUNT = 4096;
const bitsOf = (number, zero, one) =>
  Array.from({ length: 12 }, (_, bit) => ((number >> bit) & 1 ? one : zero)).join('');

/** Keys that defeat one well-known hash or another. */
const FAMILIES = {
  'short numbers, which all collide under a seed of zeros': (nth) => `${nth}`,
  'blocks of one sum under times 31': (nth) => bitsOf(nth, 'Aa', 'BB'),
  'words that change places in a vector': (nth) => `pad${bitsOf(nth, 'aaaaccccbbbbcccc', 'bbbbccccaaaacccc')}`,
  'vectors that change places': (nth) => bitsOf(nth, 'a'.repeat(16) + 'b'.repeat(16), 'b'.repeat(16) + 'a'.repeat(16)),
  'a difference in the top bits of words': (nth) => bitsOf(nth, 'xx!x', 'xxax'),
  'a difference only in the middle': (nth) => `${'x'.repeat(200)}${nth}${'x'.repeat(200)}`,
  'a difference only in trailing NULs': (nth) => `${nth % 64}${'\0'.repeat(nth >> 6)}`,
};

/** The slots that a search passes, on average over every place where it may start. */
async function stepsPerSearch(kernels, keyOf) {
  const data = `sku,bin\n${Array.from({ length: COUNT }, (_, nth) => `${keyOf(nth)},${nth}\n`).join('')}`;
  expect((await runText(data, { reference: data })).report.lookups[0]).toMatchObject({
    matched: COUNT,
    duplicateKeys: 0,
  });
  const slots = kernels.at(-1).slots();
  let [run, steps] = [0, 0];
  for (const hash of slots) {
    run = hash === undefined ? 0 : run + 1;
    steps += run;
  }
  return steps / slots.length;
}

test('keys made for a known seed do make searches long', async () => {
  const kernels = spyOnKernels((seed) => seed.fill(0).fill(1, 16, 17));
  expect(await stepsPerSearch(kernels, Object.values(FAMILIES)[0])).toBeGreaterThan(COUNT / 10);
});

test.each(Object.entries(FAMILIES))('under a random seed, searches stay short among %s', async (_, keyOf) => {
  const kernels = spyOnKernels();
  const steps = [];
  for (let seeds = 0; seeds < 9; seeds++) steps.push(await stepsPerSearch(kernels, keyOf));
  expect(new Set(steps).size).toBeGreaterThan(1);
  // Keys spread at random take 1.5. The median leaves room for an unlucky seed.
  expect(steps.sort((a, b) => a - b)[4]).toBeLessThan(10);
});
