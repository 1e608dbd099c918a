import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { inflateWhole } from '../../src/io/inflate-members.ts';

const [first, second] = ['abc'.repeat(1000), 'defg'].map((text) => gzipSync(text));

test('gzip of a known size is read through all its members', () => {
  expect(Buffer.from(inflateWhole(first, 3000)).toString()).toBe('abc'.repeat(1000));
  expect(Buffer.from(inflateWhole(Buffer.concat([first, second]), 3004)).toString()).toBe(`${'abc'.repeat(1000)}defg`);
});

test('gzip that holds less than its stated size fails', () => {
  expect(() => inflateWhole(first, 3004)).toThrow();
  expect(() => inflateWhole(first.subarray(0, 20), 3000)).toThrow();
});
