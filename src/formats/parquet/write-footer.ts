// The schema and the footer. What is copied from an input's footer stays in Thrift's terms, and is never interpreted.
import type { SchemaElement } from 'hyparquet';
import { ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { decodeText, viewOf } from '../../kernel/cells.ts';
import type { DataType, Field } from '../columnar/data-type.ts';
import { ByteWriter, logicalType, serializeTCompactProtocol } from './hyparquet-writer.ts';
import type { ParquetColumn } from './read-parquet.ts';
import {
  BYTE,
  CHUNK,
  CHUNK_METADATA,
  type ChunkMetadata,
  COLUMN_ORDER,
  DOUBLE,
  ELEMENT,
  FILE,
  GEO_STATISTICS,
  KEY_VALUE,
  LOGICAL_TYPE,
  ROW_GROUP,
  STATISTICS,
  type Thrift,
  withNumbersAs,
} from './thrift.ts';

export const MAGIC = Uint8Array.of(0x50, 0x41, 0x52, 0x31);
/** parquet-java refuses some encodings from a writer that states no version. A test keeps this one the package's. */
const CREATED_BY = 'rowmatch version 0.1.0';
const UNITS = { 3: 'MILLIS', 6: 'MICROS', 9: 'NANOS' } as const;
const INT64_DIGITS = 18;

export interface EncodedChunk {
  bytes: Uint8Array;
  /** Its offsets count from the start of the chunk. */
  metadata: ChunkMetadata;
}

/** The serializer cannot name the type of an empty list. */
const withoutEmptyLists = <Struct extends object>(struct: Struct): Struct =>
  Object.fromEntries(Object.entries(struct).filter(([, value]) => value?.length !== 0)) as Struct;

/** The footer of a Parquet input. */
export class InputFooter {
  readonly #file: ReturnType<typeof FILE.read>;

  constructor(footer: Uint8Array) {
    this.#file = FILE.read(deserializeTCompactProtocol({ view: viewOf(footer), offset: 0 }));
  }

  elementsOf({ firstElement, elementCount }: ParquetColumn, name: string): Thrift[] {
    return this.#file.schema.slice(firstElement, firstElement + elementCount).map((stored: Thrift, at: number) => {
      const element = ELEMENT.read(stored);
      if (at === 0) element.name = name;
      // The width of an integer and the version of a variant are bytes.
      const { integer, variant } = LOGICAL_TYPE.read(element.logicalType ?? {});
      if (integer) element.logicalType = LOGICAL_TYPE.write({ integer: withNumbersAs(BYTE, integer) });
      if (variant) element.logicalType = LOGICAL_TYPE.write({ variant: withNumbersAs(BYTE, variant) });
      return ELEMENT.write(element);
    });
  }

  /** Without its page index and Bloom filter, which lie outside the chunk. */
  metadataOf(group: number, leaf: number): ChunkMetadata {
    const chunk = CHUNK.read(ROW_GROUP.read(this.#file.groups[group]).chunks[leaf]);
    const { indexOffset, bloomOffset, bloomLength, ...metadata } = CHUNK_METADATA.read(chunk.metadata);
    const { dataOffset, dictionaryOffset, statistics, sizeStatistics, geoStatistics } = metadata;
    metadata.dataOffset = dictionaryOffset ? dataOffset - dictionaryOffset : 0n;
    metadata.dictionaryOffset = dictionaryOffset ? 0n : undefined;
    // Bounds from before the format defined their order are often wrong, and only the writer's name warns readers.
    const hasOrder = COLUMN_ORDER.read(this.#file.columnOrders?.[leaf] ?? {}).ofType;
    if (statistics && !hasOrder) metadata.statistics = STATISTICS.write({ nulls: STATISTICS.read(statistics).nulls });
    if (sizeStatistics) metadata.sizeStatistics = withoutEmptyLists(sizeStatistics);
    if (geoStatistics) {
      const { box, ...others } = withoutEmptyLists(GEO_STATISTICS.read(geoStatistics));
      metadata.geoStatistics = GEO_STATISTICS.write({ ...others, box: box && withNumbersAs(DOUBLE, box) });
    }
    return withoutEmptyLists(metadata);
  }

  /** As they are stored, since a value may not be text. */
  keyValues(isWanted: (key: string) => boolean): Thrift[] {
    return (this.#file.keyValues ?? []).filter((pair: Thrift) => isWanted(decodeText(KEY_VALUE.read(pair).key)));
  }
}

/** Notes where each row group lies, for the footer. */
export class Footer {
  #offset = BigInt(MAGIC.length);
  #rows = 0n;
  readonly #groups: Thrift[] = [];
  readonly #chunks: { offset: bigint; metadata: ChunkMetadata }[] = [];

  addChunk({ bytes, metadata }: EncodedChunk, columnName: string): void {
    const offset = this.#offset;
    const path = [columnName, ...metadata.path.slice(1)];
    const dataOffset = offset + metadata.dataOffset;
    const dictionaryOffset = metadata.dictionaryOffset === undefined ? undefined : offset;
    this.#chunks.push({ offset, metadata: { ...metadata, path, dataOffset, dictionaryOffset } });
    this.#offset += BigInt(bytes.length);
  }

  endGroup(rows: number): void {
    const chunks = this.#chunks.splice(0);
    const sum = (name: keyof ChunkMetadata): bigint => chunks.reduce((sum, { metadata }) => sum + metadata[name], 0n);
    const group = ROW_GROUP.write({
      chunks: chunks.map(({ offset, metadata }) => CHUNK.write({ offset, metadata: CHUNK_METADATA.write(metadata) })),
      bytes: sum('bytes'),
      rows: BigInt(rows),
      offset: chunks[0].offset,
      compressedBytes: sum('compressedBytes'),
    });
    this.#groups.push(group);
    this.#rows += BigInt(rows);
  }

  /** `columns` holds the elements of each column. */
  encode(columns: Thrift[][], keyValues: Thrift[]): Uint8Array {
    const elements = columns.flat();
    const leaves = elements.filter((element) => !ELEMENT.read(element).children);
    const file = FILE.write({
      version: 2,
      schema: [ELEMENT.write({ name: 'schema', children: columns.length }), ...elements],
      rows: this.#rows,
      groups: this.#groups,
      keyValues: keyValues.length > 0 ? keyValues : undefined,
      createdBy: CREATED_BY,
      columnOrders: leaves.map(() => COLUMN_ORDER.write({ ofType: {} })),
    });
    const writer = new ByteWriter();
    serializeTCompactProtocol(writer, file);
    writer.appendUint32(writer.index);
    writer.appendBytes(MAGIC);
    return writer.getBytes();
  }
}

export function thriftOf(element: SchemaElement): Thrift {
  return ELEMENT.write({
    type: element.type && ParquetTypes.indexOf(element.type),
    typeLength: element.type_length,
    repetition: element.repetition_type && FieldRepetitionTypes.indexOf(element.repetition_type),
    name: element.name,
    children: element.num_children,
    convertedType: element.converted_type && ConvertedTypes.indexOf(element.converted_type),
    scale: element.scale,
    precision: element.precision,
    logicalType: logicalType(element.logical_type),
  });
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
