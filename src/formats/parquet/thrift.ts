// Names for the numbered fields of parquet.thrift. The libraries give and take a struct as `{ field_1, field_2 }`, and
// no other file sees those numbers. A field without a name here keeps its number, and so is copied as it came.
import type { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ThriftStruct } from './hyparquet-writer.ts';

/** A struct as the libraries have it. */
export type Thrift = ReturnType<typeof deserializeTCompactProtocol>;
export type NamedFields<Name extends string> = Partial<Record<Name, Thrift[keyof Thrift]>>;

/** Thrift's codes for types. */
const [TRUE, FALSE] = [1, 2];
export const [BYTE, DOUBLE] = [3, 7];

const numberOf = (key: string): number => Number(key.slice('field_'.length));

/** Converts one level. A struct within it is converted by its own definition, where it is looked into. */
function struct<Name extends string>(numbers: Record<Name, number>) {
  const keys = new Map(Object.entries(numbers).map(([name, number]) => [name, `field_${number}`]));
  const names = new Map(Array.from(keys, ([name, key]) => [key, name]));
  const renamed = (fields: object, by: Map<string, string>): [string, unknown][] =>
    Object.entries(fields).map(([key, value]) => [by.get(key) ?? key, value]);
  return {
    read: (fields: Thrift) => Object.fromEntries(renamed(fields, names)) as NamedFields<Name>,
    /** The serializer needs the fields in the order of their numbers. */
    write: (fields: NamedFields<Name>): Thrift =>
      Object.fromEntries(renamed(fields, keys).sort(([a], [b]) => numberOf(a) - numberOf(b))),
  };
}

/** The serializer would take any whole number for a 32-bit integer. */
export function withNumbersAs(type: number, fields: Thrift): ThriftStruct {
  const typeOf = (value: unknown): number => (typeof value === 'number' ? type : value ? TRUE : FALSE);
  return new ThriftStruct(Object.entries(fields).map(([key, value]) => [numberOf(key), typeOf(value), value]));
}

export const FILE = struct({ version: 1, schema: 2, rows: 3, groups: 4, keyValues: 5, createdBy: 6, columnOrders: 7 });
export const KEY_VALUE = struct({ key: 1, value: 2 });
export const COLUMN_ORDER = struct({ ofType: 1 });
export const ELEMENT = struct({
  type: 1,
  typeLength: 2,
  repetition: 3,
  name: 4,
  children: 5,
  convertedType: 6,
  scale: 7,
  precision: 8,
  logicalType: 10,
});
export const LOGICAL_TYPE = struct({ integer: 10, variant: 16 });
export const ROW_GROUP = struct({ chunks: 1, bytes: 2, rows: 3, offset: 5, compressedBytes: 6 });
export const CHUNK = struct({ offset: 2, metadata: 3 });
export const CHUNK_METADATA = struct({
  type: 1,
  encodings: 2,
  path: 3,
  codec: 4,
  values: 5,
  bytes: 6,
  compressedBytes: 7,
  keyValues: 8,
  dataOffset: 9,
  indexOffset: 10,
  dictionaryOffset: 11,
  statistics: 12,
  encodingStatistics: 13,
  bloomOffset: 14,
  bloomLength: 15,
  sizeStatistics: 16,
  geoStatistics: 17,
});
export const STATISTICS = struct({ nulls: 3, max: 5, min: 6 });
export const GEO_STATISTICS = struct({ box: 1 });
export const PAGE_HEADER = struct({ type: 1, bytes: 2, compressedBytes: 3, dataPage: 5, dictionaryPage: 7 });
export const DATA_PAGE = struct({ values: 1, encoding: 2, definitionEncoding: 3, repetitionEncoding: 4 });
export const DICTIONARY_PAGE = struct({ values: 1, encoding: 2 });

export type ChunkMetadata = ReturnType<typeof CHUNK_METADATA.read>;
