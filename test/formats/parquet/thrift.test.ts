import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { expect, test } from 'vitest';
import { ByteWriter, serializeTCompactProtocol } from '../../../src/formats/parquet/hyparquet-writer.ts';
import { BYTE, DOUBLE, STATISTICS, withNumbersAs } from '../../../src/formats/parquet/thrift.ts';

function bytesOf(struct) {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes().slice();
}

test('fields are written in the order of their numbers, and those without a name are kept', () => {
  const named = STATISTICS.read({ field_3: 2n, field_7: true });
  const bytes = bytesOf(STATISTICS.write({ min: Uint8Array.of(1), ...named }));
  const stored = deserializeTCompactProtocol({ view: new DataView(bytes.buffer), offset: 0 });
  expect(stored).toEqual({ field_3: 2n, field_6: Uint8Array.of(1), field_7: true });
});

test('the serializer takes a whole number for a 32-bit integer, unless it is told the type', () => {
  const typeOf = (struct) => bytesOf(struct)[0] & 15;
  expect(typeOf({ field_1: 8 })).toBe(5);
  for (const type of [BYTE, DOUBLE]) expect(typeOf(withNumbersAs(type, { field_1: 8 }))).toBe(type);
});
