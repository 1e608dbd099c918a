import fc from 'fast-check';
import { expect, test } from 'vitest';
import { numberParser, numberWriter } from '../../../src/formats/columnar/numbers.ts';
import { parseValue } from '../../../src/formats/columnar/text-column.ts';
import { textOf } from '../../../src/formats/columnar/value-text.ts';
import { VectorBuilder, valuesOf } from '../../../src/kernel/vectors.ts';

const whole = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.integer({ min: -999, max: 999 })).map(BigInt);
const floats = fc.oneof(
  fc.double(),
  fc.tuple(fc.integer(), fc.nat(8)).map(([digits, scale]) => digits / 10 ** scale),
);
const ticks = (most: bigint) => fc.noBias(fc.bigInt(-most, most));
const CASES = [
  [{ kind: 'integer', bits: 64, isSigned: true }, fc.oneof(whole, ticks(2n ** 62n))],
  [{ kind: 'integer', bits: 8, isSigned: false }, fc.integer({ min: -300, max: 300 })],
  [{ kind: 'decimal', precision: 5, scale: 2 }, whole],
  [{ kind: 'decimal', precision: 38, scale: 12 }, whole],
  [{ kind: 'float', bits: 64 }, floats],
  [{ kind: 'date' }, fc.noBias(fc.integer({ min: -800_000, max: 3_000_000 }))],
  [{ kind: 'timestamp', digits: 0, zone: null }, ticks(10n ** 11n)],
  [{ kind: 'timestamp', digits: 3, zone: 'UTC' }, ticks(10n ** 14n)],
  [{ kind: 'timestamp', digits: 6, zone: null }, fc.oneof(whole, ticks(10n ** 16n))],
];

test.each(CASES)('%j: the quick way gives what the general way does, or declines', (dataType, values) => {
  const taken = { written: 0, parsed: 0 };
  const change = fc.tuple(fc.nat(25), fc.constantFrom('', '0', '3', '9', '.', '-', 'x'));
  const property = fc.property(values, change, (value, [at, letter]) => {
    const text = textOf(dataType)(value);
    const builder = new VectorBuilder();
    if (numberWriter(dataType)(builder, Number(value))) {
      taken.written++;
      expect(valuesOf(builder)).toEqual([text]);
    }
    for (const cell of [text, text.slice(0, at) + letter + text.slice(at + 1)]) {
      const parsed = numberParser(dataType)(Buffer.from(`-${cell}1`), 1, cell.length + 1);
      if (Number.isNaN(parsed)) continue;
      taken.parsed++;
      expect(String(parsed)).toBe(String(parseValue(cell, dataType)));
    }
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
  expect(Math.min(taken.written, taken.parsed)).toBeGreaterThan(200);
});
