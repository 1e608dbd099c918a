import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runText } from '../harness.ts';
import { buildPaged, joinPaged, splitPaged } from '../indexes/cache-file/harness.ts';
import { forAll } from '../properties/harness.ts';
import { edits, endOf, jsonEdits } from './mutate.ts';

const rows = Array.from({ length: 200 }, (_, at) => `É${at % 150},${at},bin ${at}\n`).join('');
const INPUT = `sku,a,b\n${rows}`;
const file = await buildPaged(`sku,lot,bin\n${rows}`, { compare: 'ci' });
const parts = splitPaged(file);
const anyUse = fc.record({
  cache: fc.constantFrom('full', 'partial', 'none'),
  add: fc.constantFrom(undefined, ['bin', { column: 'sku', as: 'written' }], [{ column: 'lot', aggregate: 'sum' }]),
});
const run = (data, use) => runText(INPUT, { reference: { cacheFile: { data } }, ...use });

test('a damaged file is always refused', () =>
  forAll(150, fc.tuple(edits(['\0', '\xff']), anyUse), async ([edit, use]) => {
    const damaged = edit(file);
    expect(await endOf(run(damaged, use))).toMatch(damaged.equals(file) ? 'done' : /invalid_cache_file/);
  }));

test('pages that changed places are refused', async () => {
  const [first, second] = parts.pages;
  const swapped = Buffer.from(file);
  const start = 24 + file.readUint32LE(12);
  file.copy(
    swapped,
    start,
    start + first.records.length + 8,
    start + first.records.length + second.records.length + 16,
  );
  expect(await endOf(run(swapped, { cache: 'none' }))).toBe('invalid_cache_file');
});

test('any header with a right checksum gives a result or an error of ours', () =>
  forAll(
    150,
    fc.tuple(jsonEdits([null, 0, -1, 2 ** 32, 1e15, '', 'x', [], {}], ['pages', 'range', 'match']), anyUse),
    async ([edit, use]) => {
      expect(await endOf(run(joinPaged({ ...parts, header: edit(parts.header) }), use))).toBeTypeOf('string');
    },
  ));

test('any records with a right checksum give a result or an error of ours', () =>
  forAll(
    150,
    fc.tuple(fc.noBias(fc.nat(4000)), fc.constantFrom(0, 1, 0x40, 0x80, 0xfd, 0xff), anyUse),
    async ([at, byte, use]) => {
      const [first, ...rest] = parts.pages;
      const pages = [{ ...first, records: Buffer.from(first.records).fill(byte, at, at + 1) }, ...rest];
      expect(await endOf(run(joinPaged({ ...parts, pages }), use))).toMatch(/done|invalid_/);
    },
  ));
