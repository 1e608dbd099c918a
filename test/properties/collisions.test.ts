import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runText } from '../harness.ts';
import { chunkSizes, job, maybe } from './arbitraries.ts';
import { expectPlainOutcome, forAll } from './harness.ts';
import { spyOnKernels } from './kernel-spy.ts';

/** The seed ends in the multiplier of the hash's last step. */
const collideAll = () => spyOnKernels((seed) => seed.fill(0));

test('with a seed of zeros, keys of every length have one hash', async () => {
  const kernels = collideAll();
  const keys = Array.from({ length: 200 }, (_, at) => `${at}`.padEnd(at, 'k'));
  const { match } = await runText(`sku\n${keys.join('\n')}\nother\n`, {
    reference: `sku,nth\n${keys.map((key, at) => `${key},${at}\n`).join('')}`,
  });
  expect(kernels[0].slots().filter((hash) => hash !== undefined)).toEqual(keys.map(() => 0));
  expect(match).toBe(`sku,nth\n${keys.map((key, at) => `${key},${at}\n`).join('')}other,\n`);
});

test('the kernel equals the plain lookup where every key collides', async () => {
  const kernels = collideAll();
  await forAll(250, fc.tuple(job(60), maybe(chunkSizes)), async ([{ input, lookup, onBadRow }, chunks]) => {
    await expectPlainOutcome(input, lookup, { onBadRow, chunks });
    expect(kernels.pop()).toBeDefined();
  });
});
