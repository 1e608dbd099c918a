import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterAll, describe, expect, test } from 'vitest';
import { openFile } from '../../src/adapters/node/file-source.ts';
import { runJob } from '../../src/adapters/node/index.ts';
import { RowmatchError } from '../../src/base/errors.ts';
import { parquet } from '../../src/formats/parquet/index.ts';
import { createLookup } from '../../src/index.ts';
import { fromData } from '../../src/io/byte-source.ts';
import { VectorBuilder } from '../../src/kernel/vectors.ts';
import { collector } from '../harness.ts';
import { fixture, read, requestOf, write } from './harness.ts';

const { format } = parquet();
const folder = mkdtempSync(join(tmpdir(), 'rowmatch-'));
afterAll(() => rmSync(folder, { recursive: true }));

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
/** By another reader than ours. */
const objectsOf = (file) => parquetReadObjects({ file: new Uint8Array(file).buffer });
const fileOf = (columns, options) =>
  new Uint8Array(
    parquetWriteBuffer({ columnData: Object.entries(columns).map(([name, data]) => ({ name, data })), ...options }),
  );

async function run(input, options) {
  const lookup = await createLookup(options, { use: [parquet()] });
  const [match, noMatch] = [collector(), collector()];
  const output = { match: match.stream, noMatch: noMatch.stream, format: 'parquet' };
  await lookup.run({ format: 'parquet', ...input }, { output });
  return { match: match.bytes(), noMatch: noMatch.bytes() };
}

const byIds = (ids) => ({
  reference: { data: `id,nth\n${ids.map((id, nth) => `${id},${nth}\n`).join('')}` },
  on: ['id'],
  duplicates: 'all',
  noMatch: 'no-match-output',
});

/** For each row group: the bytes, statistics and encodings of each chunk. */
function chunksIn(file) {
  return parquetMetadata(file).row_groups.map(({ columns }) =>
    columns.map(({ meta_data: { statistics, encodings, ...chunk } }) => {
      const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
      const bytes = Buffer.from(file).toString('hex', start, start + Number(chunk.total_compressed_size));
      return { bytes, statistics, encodings, codec: chunk.codec };
    }),
  );
}

describe.each(['pages-v1.parquet', 'pages-v2.parquet'])('%s', (name) => {
  const data = fixture(name);

  test('is read across its pages and encodings', async () => {
    const cellsOf = (n) => [
      `${'é'.repeat(n % 3)}${n % 40}`,
      'x'.repeat(n % 5),
      String(BigInt(n - 150) * 10n ** 14n),
      String(n / 2),
      String(n % 2 === 0),
      JSON.stringify([Array(n % 3).fill(n), null].slice(0, n % 4)),
    ];
    const rows = upTo(300).map((n) => [String(n), ...(n % 7 === 3 ? Array(6).fill(null) : cellsOf(n))]);
    expect((await read(format, data)).rows).toEqual(rows);
  });

  test('has its whole row groups copied, and the others encoded again', async () => {
    const { match } = await run({ data }, byIds(upTo(300).filter((id) => id !== 199)));
    const [before, after] = [chunksIn(data), chunksIn(match).map((chunks) => chunks.slice(0, -1))];
    expect([after[0], after[2]]).toEqual([before[0], before[2]]);
    expect(after[1][0].statistics).toMatchObject({ min_value: 100, max_value: 198, null_count: 0n });
  });

  test('gives the rows that are listed, however they are missed and repeated', async () => {
    const rows = await objectsOf(data);
    const some = fc.array(fc.nat(299), { size: 'large' });
    const property = fc.asyncProperty(fc.nat(300), some, some, async (first, missed, added) => {
      const ids = [...upTo(first).filter((id) => !missed.includes(id)), ...added];
      const { match, noMatch } = await run({ data }, byIds(ids));
      const matches = (row) => ids.flatMap((id, nth) => (id === row.id ? [{ ...row, nth: String(nth) }] : []));
      expect(await objectsOf(match)).toEqual(rows.flatMap(matches));
      expect(await objectsOf(noMatch)).toEqual(rows.filter(({ id }) => !ids.includes(id)));
    });
    await fc.assert(property, {
      seed: 3,
      numRuns: 12,
      examples: [
        [300, [], []],
        [150, [], [99]],
      ],
    });
  });

  test('with changed bytes gives an output or one of our errors', async () => {
    const lookup = await createLookup({ ...byIds(upTo(290)), noMatch: 'drop' }, { use: [parquet()] });
    const property = fc.asyncProperty(fc.noBias(fc.nat(data.length - 1)), fc.nat(255), async (at, byte) => {
      const output = { match: new WritableStream(), format: 'parquet' };
      await lookup
        .run({ data: data.with(at, byte), format: 'parquet' }, { output })
        .catch((error) => expect(error).toBeInstanceOf(RowmatchError));
    });
    await fc.assert(property, { seed: 5, numRuns: Number(process.env.ROWMATCH_FUZZ_RUNS ?? 30), endOnFailure: true });
  });
});

test.each([
  ['copied', 'ignore'],
  ['taken', 'drop'],
])('every type is %s under its own schema', async (_, noMatch) => {
  const data = fixture('types.parquet');
  const { match } = await run({ data }, { reference: { data: 'int8\n127\n' }, on: ['int8'], noMatch });
  expect(parquetMetadata(match).schema.slice(1)).toEqual(parquetMetadata(data).schema.slice(1));
  const { rows } = await read(format, data);
  expect((await read(format, match)).rows).toEqual(noMatch === 'drop' ? rows.slice(2) : rows);
});

test('a column that is encoded here has the bounds of its type', async () => {
  const { columns, rows } = await read(format, fixture('types.parquet'));
  const boundsOf = (file) =>
    chunksIn(file)[0].map(({ statistics }, at) => at !== 5 && [statistics.min_value, statistics.max_value]);
  const written = await write(format, columns, rows);
  expect(boundsOf(written).slice(0, 16)).toEqual(boundsOf(fixture('types.parquet')).slice(0, 16));
  // It holds a NaN.
  expect(chunksIn(written)[0][5].statistics).toMatchObject({ max_value: undefined, null_count: 1n });
});

test('text gets a dictionary only if it repeats', async () => {
  const rows = upTo(70_000).map((n) => [`id ${n}`, n % 1000 < 100 ? null : `city ${(n >> 6) % 300}`]);
  const file = await write(format, [{ name: 'id' }, { name: 'city' }], rows);
  expect(chunksIn(file)[0].map(({ encodings }) => encodings.includes('RLE_DICTIONARY'))).toEqual([false, true]);
  expect((await objectsOf(file)).map(Object.values).join('|')).toBe(rows.join('|'));
});

test('sparse rows of many row groups share one', async () => {
  const { match } = await run({ data: fixture('pages-v1.parquet') }, byIds([0, 150, 299]));
  expect(parquetMetadata(match).row_groups.map(({ num_rows }) => num_rows)).toEqual([3n]);
});

test.each([
  ['0.5', 'decimal', '0.50'],
  ['unknown', 'text', 'unknown'],
])('the default %s gives a column of %s', async (value, type, cell) => {
  const reference = { data: fixture('types.parquet'), format: 'parquet' };
  const options = { reference, on: ['text'], add: [{ column: 'price', default: value }], noMatch: 'ignore' };
  const { columns, rows } = await read(format, (await run({ data: fileOf({ text: ['00417', '?'] }) }, options)).match);
  expect([columns[1].type, rows[0][1], rows[1][1]]).toEqual([type, '3.10', cell]);
});

test('types are settled over many small row groups, and a JSON string never becomes a number', async () => {
  const lines = upTo(200_000).map((n) => `{"id":"${n}","n":${n},"padding":"${'x'.repeat(60)}"}\n`);
  const reference = { data: `${lines.join('')}{"id":"late","n":"7"}\n`, format: 'jsonl' };
  const data = fileOf({ id: ['1', '2', 'late'] }, { rowGroupSize: 1 });
  const { columns, rows } = await read(format, (await run({ data }, { reference, on: ['id'], add: ['n'] })).match);
  expect([columns[1].type, rows.join('|')]).toEqual(['text', '1,1|2,2|late,7']);
});

test('`nullText` applies to columns that would pass through', async () => {
  const { match } = await run({ data: fileOf({ id: ['1'], note: ['n/a'] }), nullText: 'n/a' }, byIds([1]));
  expect(await objectsOf(match)).toEqual([{ id: '1', note: null, nth: '0' }]);
});

test('a string that is not UTF-8 is refused with its row', async () => {
  const file = Buffer.from(fileOf({ id: ['a', 'b', 'cut', 'd'] }, { codec: 'UNCOMPRESSED', rowGroupSize: 2 }));
  file[file.indexOf('cut')] = 0xff;
  await expect(read(format, file)).rejects.toMatchObject({ code: 'invalid_encoding', line: 3 });
});

test('a long value in every row comes in small vectors', async () => {
  const file = await write(format, [{ name: 'text' }], Array(10).fill(['a'.repeat(2 ** 20)]));
  const { batches } = await format.readBatches(fromData(file), requestOf());
  const { value: batch } = await batches.next();
  expect([batch.length, batch.text(0, 0, 10, new VectorBuilder(), 2 ** 21).length]).toEqual([10, 3]);
});

describe('reads at an offset', () => {
  const data = fixture('pages-v1.parquet');

  test('take only the footer and the needed chunks of one row group', async () => {
    const source = fromData(new Blob([data]));
    const lengths = [];
    const readAt = (offset, length) => lengths.push(length) && source.readAt(offset, length);
    const { batches } = await format.readBatches(
      { ...source, readAt },
      requestOf({ isNeeded: (name) => name === 'big' }),
    );
    await batches.next();
    expect(lengths).toEqual([8, parquetMetadata(data).metadata_length + 8, chunksIn(data)[0][3].bytes.length / 2]);
  });

  test('let the output take the place of the input', async () => {
    const file = join(folder, 'same.parquet');
    writeFileSync(file, data);
    await runJob({ input: { file }, lookups: [{ ...byIds(upTo(300)), noMatch: 'fail' }], output: { match: file } });
    const rows = await objectsOf(data);
    expect(await objectsOf(readFileSync(file))).toEqual(rows.map((row) => ({ ...row, nth: String(row.id) })));
  });

  test.each([
    ['cut short', data.subarray(0, 9)],
    ['changed', Buffer.concat([data, data])],
  ])('notice a file that is %s meanwhile', async (problem, content) => {
    const file = join(folder, 'changing.parquet');
    writeFileSync(file, data);
    const source = await openFile(file);
    writeFileSync(file, content);
    await expect(source.readAt(100, 100)).rejects.toThrow(problem);
    await source.close();
  });
});
