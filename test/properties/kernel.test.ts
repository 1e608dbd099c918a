import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createLookup } from '../../src/index.ts';
import { chunkSizes, job, maybe } from './arbitraries.ts';
import { expectPlainOutcome, forAll } from './harness.ts';

test('the kernel equals the plain lookup, in any dialect and at any chunk size', async () => {
  const seen = new Set();
  await forAll(500, fc.tuple(job(30), maybe(chunkSizes)), async ([{ input, lookup, onBadRow }, chunks]) => {
    const { code, report } = await expectPlainOutcome(input, lookup, { onBadRow, chunks });
    for (const [output, count] of Object.entries(report?.outputs ?? { [code]: 1 })) if (count > 0) seen.add(output);
  });
  const everyEnd = ['match', 'noMatch', 'error', 'dropped', 'no_match', 'duplicate_key', 'field_count', 'truncation'];
  expect([...seen]).toEqual(expect.arrayContaining(everyEnd));
});

test('also where rows fill many batches and slices', async () => {
  const chunks = maybe(fc.array(fc.integer({ min: 1000, max: 400_000 }), { minLength: 1, maxLength: 3 }));
  let longest = 0;
  await forAll(60, fc.tuple(job(6000), chunks), async ([{ input, lookup }, sizes]) => {
    const options = { onBadRow: 'error-output', chunks: sizes };
    const { match = '' } = await expectPlainOutcome(
      input,
      { ...lookup, noMatch: 'ignore', duplicates: 'first' },
      options,
    );
    longest = Math.max(longest, match.length);
  });
  expect(longest).toBeGreaterThan(512 << 10);
});

test.each(['"a"', '', 'x'.repeat(33)])('a part %j among plain keys of two columns moves no match', async (odd) => {
  const keys = Array.from({ length: 50 }, (_, at) => `r${at % 7},${at === 20 ? odd : `c${at}`}`);
  const lines = (rows) => rows.map((row) => `${row}\n`).join('');
  const data = lines(['a,b,n', ...keys.map((key, at) => `${key},${at}`).reverse()]);
  const lookup = await createLookup({ reference: { data }, on: ['a', 'b'] });
  const { readable, writable } = lookup.transform();
  new Response(lines(['a,b', ...keys])).body.pipeTo(writable);
  expect(await new Response(readable).text()).toBe(lines(['a,b,n', ...keys.map((key, at) => `${key},${at}`)]));
  await lookup.close();
});
