import * as arrow from '@uwdata/flechette';
import { groupWriter } from '../columnar/group-writer.ts';
import type { Field, Shape } from '../columnar/shape.ts';
import type { FormatColumn, RowWriter } from '../format.ts';

export function writeArrow(columns: FormatColumn[], write: (bytes: Uint8Array) => Promise<void>): RowWriter {
  return groupWriter(columns, (fields) => {
    const batches = fields.map((): arrow.Batch<unknown>[] => []);
    return {
      async write(values) {
        fields.forEach((field, index) => {
          batches[index].push(...arrow.columnFromArray(values[index], fieldOf(field, true).type).data);
        });
      },
      async end() {
        const schema = { fields: fields.map((field) => fieldOf(field, false)) };
        const children = schema.fields.map(({ type }, index) => new arrow.Column(batches[index], type));
        await write(arrow.tableToIPC(new arrow.Table(schema, children), { format: 'file' }) as Uint8Array);
      },
    };
  });
}

/** Dates and timestamps are built as the integers that store them, since flechette's builders go through a double. */
function fieldOf({ name, shape }: Field, asStored: boolean): arrow.Field {
  const isExtension = shape.kind === 'uuid' || shape.kind === 'json';
  const metadata = new Map([
    ['ARROW:extension:name', `arrow.${shape.kind}`],
    ['ARROW:extension:metadata', ''],
  ]);
  return arrow.field(name, typeOf(shape, asStored), true, isExtension ? metadata : undefined);
}

function typeOf(shape: Shape, asStored: boolean): arrow.DataType {
  switch (shape.kind) {
    case 'boolean':
      return arrow.bool();
    case 'integer':
      return arrow.int(shape.bits as arrow.IntBitWidth, shape.isSigned);
    case 'float':
      return shape.bits === 64 ? arrow.float64() : arrow.float32();
    case 'decimal':
      return arrow.decimal(shape.precision, shape.scale, shape.precision > 38 ? 256 : 128);
    case 'date':
      return asStored ? arrow.int32() : arrow.dateDay();
    case 'timestamp':
      return asStored ? arrow.int64() : arrow.timestamp((shape.digits / 3) as arrow.TimeUnit_, shape.zone);
    case 'time':
      return arrow.time((shape.digits / 3) as arrow.TimeUnit_);
    case 'uuid':
      return arrow.fixedSizeBinary(16);
    case 'binary':
      return arrow.binary();
    case 'list':
      return arrow.list(fieldOf({ name: 'item', shape: shape.item }, asStored));
    case 'struct':
      return arrow.struct(shape.fields.map((field) => fieldOf(field, asStored)));
    case 'map': {
      const key = { ...fieldOf({ name: 'key', shape: shape.key }, asStored), nullable: false };
      return arrow.map(key, fieldOf({ name: 'value', shape: shape.value }, asStored));
    }
    default:
      return arrow.utf8();
  }
}
