// What a Parquet or Arrow file says of its columns, beside their values.
import { readFileSync } from 'node:fs';
import { dictionary, int8, Type, tableFromArrays, tableFromIPC, tableToIPC, utf8 } from '@uwdata/flechette';
import { parquetMetadata } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { runJob } from '../../../src/adapters/node/index.ts';
import { scratch } from '../../harness.ts';
import { fixture } from '../harness.ts';

const REFERENCE = { data: 'id,town\na,Oslo\nc,Rome\n' };

/** Gives the bytes of the output, which is named `to`. */
async function convert(data, format, to, output = {}, lookup = {}) {
  const match = scratch().path(to);
  const lookups = [{ reference: REFERENCE, on: ['id'], noMatch: 'drop', ...lookup }];
  await runJob({ input: { data, format }, lookups, output: { match, ...output } });
  return new Uint8Array(readFileSync(match));
}

const keysOf = (file) => new Map(parquetMetadata(file).key_value_metadata?.map(({ key, value }) => [key, value]));
const schemaOf = (file) => tableFromIPC(Buffer.from(keysOf(file).get('ARROW:schema'), 'base64')).schema;
const typesOf = ({ fields }) => Object.fromEntries(fields.map(({ name, type }) => [name, type]));
const categoriesOf = (table, name) => [...table.getChild(name).data[0].dictionary];

function parquetWith(names, keys) {
  const columnData = names.map((name) => ({ name, data: ['a', 'b'] }));
  const kvMetadata = Object.entries(keys).map(([key, value]) => ({ key, value: JSON.stringify(value) }));
  return new Uint8Array(parquetWriteBuffer({ columnData, kvMetadata }));
}

describe('a file from pandas', () => {
  const frame = fixture('pandas.parquet');
  const STATED = {
    wait: { typeId: Type.Duration, unit: 2 },
    at: { timezone: 'Europe/Berlin' },
    size: { typeId: Type.Dictionary, ordered: true },
    town: { typeId: Type.Utf8 },
  };
  const pandasOf = async (...choices) =>
    JSON.parse(keysOf(await convert(frame, 'parquet', 'o.parquet', ...choices)).get('pandas'));

  test("has Arrow's schema for the columns of the output, with pandas' key within it too", async () => {
    const file = await convert(frame, 'parquet', 'o.parquet');
    expect(Object.keys(typesOf(schemaOf(file)))).toEqual(['id', 'wait', 'at', 'size', 'count', 'row', 'town']);
    expect(typesOf(schemaOf(file))).toMatchObject(STATED);
    expect(schemaOf(file).metadata.get('pandas')).toBe(keysOf(file).get('pandas'));
  });

  test.each([[['arrow']], [['arrows']], [['parquet', 'arrow']], [['arrow', 'parquet', 'arrow']]])(
    'keeps its types, index and categories through %j, with a row dropped',
    async (extensions) => {
      let [file, format] = [frame, 'parquet'];
      for (const [at, extension] of extensions.entries()) {
        file = await convert(file, format, `o.${extension}`, {}, at > 0 ? { add: [] } : {});
        format = extension;
      }
      const table = tableFromIPC(file);
      expect(typesOf(table.schema)).toMatchObject(STATED);
      expect([...table.getChild('wait')]).toEqual([3.6e9, 10.8e9]);
      expect([...table.getChild('size')]).toEqual(['large', 'medium']);
      expect(categoriesOf(table, 'size')).toEqual(['small', 'medium', 'large', 'huge']);
      expect(JSON.parse(table.schema.metadata.get('pandas')).index_columns).toEqual(['row']);
    },
  );

  test('has bounds only of the categories that its rows have', async () => {
    const [{ columns }] = parquetMetadata(await convert(frame, 'parquet', 'o.parquet')).row_groups;
    expect(columns[3].meta_data.statistics).toMatchObject({ min_value: 'large', max_value: 'medium' });
  });

  test('follows a new name, and forgets what is left out', async () => {
    const columns = [{ column: 'row', as: 'line' }, 'town', { column: 'count', as: 'wait' }];
    expect(await pandasOf({ columns })).toMatchObject({
      index_columns: ['line'],
      columns: [
        { name: 'wait', field_name: 'wait', numpy_type: 'Int64' },
        { name: 'line', field_name: 'line' },
      ],
    });
    expect((await pandasOf({ omit: ['row'] })).index_columns).toEqual([]);
  });

  test('forgets the type of a column that is replaced', async () => {
    const file = await convert(frame, 'parquet', 'o.parquet', {}, { add: [{ column: 'town', replace: 'count' }] });
    expect(typesOf(schemaOf(file)).count.typeId).toBe(Type.Utf8);
    expect(JSON.parse(keysOf(file).get('pandas')).columns[4]).toMatchObject({ name: 'count', numpy_type: 'object' });
  });
});

test('labels that are numbers, and a counting index, stay only while they fit', async () => {
  const pandas = { index_columns: [{ kind: 'range' }], column_indexes: [{ pandas_type: 'int64' }], columns: [] };
  const after = async (lookup) =>
    JSON.parse(
      keysOf(await convert(parquetWith(['id'], { pandas }), 'parquet', 'o.parquet', {}, lookup)).get('pandas'),
    );
  expect(await after({ add: [] })).toEqual(pandas);
  expect(await after({ duplicates: 'all' })).toEqual({ index_columns: [], column_indexes: [], columns: [] });
});

describe("GeoParquet's key", () => {
  const shape = { encoding: 'WKB', covering: { bbox: { xmin: ['box', 'xmin'] } } };
  const geo = { version: '1.1.0', primary_column: 'shape', columns: { shape, centre: { encoding: 'WKB' } } };
  const file = parquetWith(['id', 'shape', 'centre', 'box'], { geo });
  const renamed = [
    { column: 'shape', as: 'outline' },
    { column: 'box', as: 'bounds' },
  ];

  test.each([
    [{ omit: ['id'] }, geo],
    [{ omit: ['box'] }, { ...geo, columns: { shape: { encoding: 'WKB' }, centre: { encoding: 'WKB' } } }],
    [{ omit: ['shape'] }, { ...geo, primary_column: 'centre', columns: { centre: { encoding: 'WKB' } } }],
    [
      { columns: renamed },
      {
        ...geo,
        primary_column: 'outline',
        columns: { outline: { ...shape, covering: { bbox: { xmin: ['bounds', 'xmin'] } } } },
      },
    ],
    [{ omit: ['shape', 'centre'] }, null],
  ])('after %j', async (output, expected) => {
    expect(JSON.parse(keysOf(await convert(file, 'parquet', 'o.parquet', output)).get('geo') ?? 'null')).toEqual(
      expected,
    );
  });
});

test('a key that is not known, or not as specified, stays only with the same columns', async () => {
  const file = parquetWith(['id'], { 'other.schema': 'id', geo: {} });
  expect(keysOf(await convert(file, 'parquet', 'o.parquet', {}, { add: [] }))).toEqual(keysOf(file));
  expect(keysOf(await convert(file, 'parquet', 'o.parquet')).size).toBe(0);
});

test("a stored schema that is not Arrow's is passed over", async () => {
  const file = await convert(parquetWith(['id'], { 'ARROW:schema': 1234 }), 'parquet', 'o.parquet');
  expect([keysOf(file).size, parquetMetadata(file).num_rows]).toEqual([0, 1n]);
});

test('a Parquet file names its writer with the version of the package', async () => {
  const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));
  expect(parquetMetadata(await convert('id\na\n', 'csv', 'o.parquet')).created_by).toBe(`rowmatch version ${version}`);
});

describe('dictionaries that change after the output has begun', () => {
  const END_BYTES = 8;
  const parts = [Array(2 ** 17).fill('first'), ['later', 'first']];
  const streamOf = (id) => tableToIPC(tableFromArrays({ id }, { types: { id: dictionary(utf8(), int8()) } }), {});
  const input = Buffer.concat(parts.map((part) => streamOf(part).subarray(0, -END_BYTES)));
  const KEEP = { noMatch: 'ignore', add: [] };

  test('are one dictionary in a file', async () => {
    const text = Buffer.from(await convert(input, 'arrow', 'o.arrow', {}, KEEP)).toString('latin1');
    expect(text.match(/first|later/g)).toEqual(['first', 'later']);
  });

  test('are replaced in a stream', async () => {
    const stream = await convert(input, 'arrow', 'o.arrows', {}, KEEP);
    expect([...stream.subarray(0, 4)]).toEqual([255, 255, 255, 255]);
    expect([...tableFromIPC(stream).getChild('id')].slice(-3)).toEqual(['first', 'later', 'first']);
  });
});

test('a stream has the values of every layout', async () => {
  const layouts = fixture('layouts.arrows');
  const stream = await convert(layouts, 'arrow', 'o.arrows', {}, { noMatch: 'ignore', add: [] });
  expect(tableFromIPC(stream).toArray()).toEqual(tableFromIPC(layouts).toArray());
});
