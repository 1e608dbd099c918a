// The schema and the footer. They are kept as Thrift's numbered fields, those of parquet.thrift, so that what is copied
// from an input's footer is never interpreted.

import type { SchemaElement } from 'hyparquet';
import { ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { decodeText, viewOf } from '../../kernel/cells.ts';
import type { DataType, Field } from '../columnar/data-type.ts';
import { ByteWriter, DOUBLE, logicalType, serializeTCompactProtocol, ThriftStruct } from './hyparquet-writer.ts';
import type { StoredColumn } from './read-parquet.ts';

export const MAGIC = Uint8Array.of(0x50, 0x41, 0x52, 0x31);
/** parquet-java refuses some encodings from a writer that states no version. A test keeps this one the package's. */
const CREATED_BY = 'rowmatch version 0.1.0';
const UNITS = { 3: 'MILLIS', 6: 'MICROS', 9: 'NANOS' } as const;
const INT64_DIGITS = 18;
/** Thrift's codes for types. */
const [TRUE, FALSE, BYTE] = [1, 2, 3];

export type Thrift = ReturnType<typeof deserializeTCompactProtocol>;

export interface EncodedChunk {
  bytes: Uint8Array;
  /** A ColumnMetaData whose offsets count from the start of the chunk. */
  metadata: Thrift;
}

/** The serializer would take any whole number for a 32-bit integer. */
function withNumbersAs(type: number, struct: Thrift): ThriftStruct {
  const typeOf = (value: unknown): number => (typeof value === 'number' ? type : value ? TRUE : FALSE);
  const fields = Object.entries(struct).map(([key, value]) => [
    Number(key.slice('field_'.length)),
    typeOf(value),
    value,
  ]);
  return new ThriftStruct(fields as ThriftStruct['fields']);
}

/** The footer of a Parquet input. */
export class InputFooter {
  readonly #file: Thrift;

  constructor(footer: Uint8Array) {
    this.#file = deserializeTCompactProtocol({ view: viewOf(footer), offset: 0 });
  }

  elementsOf({ firstElement, elementCount }: StoredColumn, name: string): Thrift[] {
    return this.#file.field_2.slice(firstElement, firstElement + elementCount).map((element: Thrift, at: number) => {
      const copy: Thrift = { ...element, ...(at === 0 && { field_4: name }) };
      // The width of an integer and the version of a variant are bytes.
      for (const key of ['field_10', 'field_16'] as const) {
        if (element.field_10?.[key]) copy.field_10 = { [key]: withNumbersAs(BYTE, element.field_10[key]) };
      }
      return copy;
    });
  }

  /** Without its page index and Bloom filter, which lie outside the chunk. */
  metadataOf(group: number, leaf: number): Thrift {
    const { field_10, field_14, field_15, ...metadata } = this.#file.field_4[group].field_1[leaf].field_3;
    const { field_9: data, field_11: dictionary, field_12: statistics, field_16: sizes, field_17: extent } = metadata;
    metadata.field_9 = dictionary ? data - dictionary : 0n;
    if (dictionary !== undefined) metadata.field_11 = dictionary ? 0n : undefined;
    // Bounds from before the format defined their order are often wrong, and readers know so only by the writer's name.
    if (statistics && !this.#file.field_7?.[leaf]?.field_1) metadata.field_12 = { field_3: statistics.field_3 };
    // The serializer cannot name the type of an empty list.
    const filled = (struct: Thrift): Thrift =>
      Object.fromEntries(Object.entries(struct).filter(([, value]) => value.length !== 0));
    if (sizes) metadata.field_16 = filled(sizes);
    if (extent)
      metadata.field_17 = filled({ ...extent, field_1: extent.field_1 ? withNumbersAs(DOUBLE, extent.field_1) : [] });
    for (const key of ['field_8', 'field_13']) if (metadata[key]?.length === 0) metadata[key] = undefined;
    return metadata;
  }

  /** As they are stored, since a value may not be text. */
  keyValues(isWanted: (key: string) => boolean): Thrift[] {
    return (this.#file.field_5 ?? []).filter((pair: Thrift) => isWanted(decodeText(pair.field_1)));
  }
}

/** Notes where each row group lies, for the footer. */
export class Footer {
  #offset = BigInt(MAGIC.length);
  #rows = 0n;
  readonly #groups: Thrift[] = [];
  #chunks: Thrift[] = [];

  addChunk({ bytes, metadata }: EncodedChunk, columnName: string): void {
    const start = this.#offset;
    const { field_3: path, field_9: data, field_11: dictionary } = metadata;
    const placed = { ...metadata, field_3: [columnName, ...path.slice(1)], field_9: start + data };
    this.#chunks.push({ field_2: start, field_3: dictionary === undefined ? placed : { ...placed, field_11: start } });
    this.#offset += BigInt(bytes.length);
  }

  endGroup(rows: number): void {
    const chunks = this.#chunks;
    const sum = (key: keyof Thrift): bigint => chunks.reduce((total, chunk) => total + chunk.field_3[key], 0n);
    const place = { field_5: chunks[0].field_2, field_6: sum('field_7') };
    this.#groups.push({ field_1: chunks, field_2: sum('field_6'), field_3: BigInt(rows), ...place });
    this.#rows += BigInt(rows);
    this.#chunks = [];
  }

  /** `columns` holds the elements of each column. */
  encode(columns: Thrift[][], keyValues: Thrift[]): Uint8Array {
    const elements = columns.flat();
    const writer = new ByteWriter();
    serializeTCompactProtocol(writer, {
      field_1: 2,
      field_2: [{ field_4: 'schema', field_5: columns.length }, ...elements],
      field_3: this.#rows,
      field_4: this.#groups,
      field_5: keyValues.length > 0 ? keyValues : undefined,
      field_6: CREATED_BY,
      // Each leaf's bounds are in the order of its type.
      field_7: elements.filter((element) => !element.field_5).map(() => ({ field_1: {} })),
    });
    writer.appendUint32(writer.index);
    writer.appendBytes(MAGIC);
    return writer.getBytes();
  }
}

export function thriftOf(element: SchemaElement): Thrift {
  return {
    field_1: element.type && ParquetTypes.indexOf(element.type),
    field_2: element.type_length,
    field_3: element.repetition_type && FieldRepetitionTypes.indexOf(element.repetition_type),
    field_4: element.name,
    field_5: element.num_children,
    field_6: element.converted_type && ConvertedTypes.indexOf(element.converted_type),
    field_7: element.scale,
    field_8: element.precision,
    field_10: logicalType(element.logical_type),
  };
}

/** A field and its descendants, depth first. */
export function elementsOf(
  { name, dataType }: Field,
  repetition: 'OPTIONAL' | 'REQUIRED' = 'OPTIONAL',
): SchemaElement[] {
  const element = { name, repetition_type: repetition };
  switch (dataType.kind) {
    case 'struct':
      return [
        { ...element, num_children: dataType.fields.length },
        ...dataType.fields.flatMap((field) => elementsOf(field)),
      ];
    case 'list':
      return [
        { ...element, num_children: 1, converted_type: 'LIST' },
        { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
        ...elementsOf({ name: 'element', dataType: dataType.item }),
      ];
    case 'map':
      return [
        { ...element, num_children: 1, converted_type: 'MAP' },
        { name: 'key_value', repetition_type: 'REPEATED', num_children: 2 },
        ...elementsOf({ name: 'key', dataType: dataType.key }, 'REQUIRED'),
        ...elementsOf({ name: 'value', dataType: dataType.value }),
      ];
    default:
      return [{ ...element, ...leafOf(dataType) }];
  }
}

function leafOf(dataType: DataType): Omit<SchemaElement, 'name'> {
  switch (dataType.kind) {
    case 'boolean':
      return { type: 'BOOLEAN' };
    case 'integer':
      return {
        type: dataType.bits === 64 ? 'INT64' : 'INT32',
        converted_type: `${dataType.isSigned ? 'INT' : 'UINT'}_${dataType.bits as 8 | 16 | 32 | 64}`,
      };
    case 'float':
      return { type: dataType.bits === 64 ? 'DOUBLE' : 'FLOAT' };
    case 'decimal': {
      const { precision, scale } = dataType;
      const decimal = { converted_type: 'DECIMAL', precision, scale } as const;
      if (precision <= INT64_DIGITS) return { ...decimal, type: 'INT64' };
      return { ...decimal, type: 'FIXED_LEN_BYTE_ARRAY', type_length: Math.ceil((precision * Math.log2(10) + 1) / 8) };
    }
    case 'date':
      return { type: 'INT32', converted_type: 'DATE' };
    case 'timestamp':
    case 'time': {
      const unit = UNITS[dataType.digits as keyof typeof UNITS];
      const isTime = dataType.kind === 'time';
      return {
        type: isTime && unit === 'MILLIS' ? 'INT32' : 'INT64',
        logical_type: { type: isTime ? 'TIME' : 'TIMESTAMP', unit, isAdjustedToUTC: !isTime && dataType.zone !== null },
      };
    }
    case 'uuid':
      return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } };
    case 'binary':
      return { type: 'BYTE_ARRAY' };
    case 'json':
      // With the converted type too, the library would put the text in quotes.
      return { type: 'BYTE_ARRAY', logical_type: { type: 'JSON' } };
    default:
      return { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  }
}
