import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { inferSchema, initParser } from 'udsv';

const quote = (cell) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
const lineOf = (cells) => cells.map(quote).join(',');

/** Streams a file as `{ columns, rows }`, a chunk at a time. */
async function* batchesOf(path) {
  let parser;
  let columns;
  let rows = [];
  const collect = (row) => {
    rows.push(row);
  };
  for await (const text of createReadStream(path, 'utf8')) {
    if (!parser) {
      const schema = inferSchema(text, { col: ',', encl: '"' });
      columns = schema.cols.map(({ name }) => name);
      parser = initParser(schema);
    }
    parser.chunk(text, parser.stringArrs, collect);
    yield { columns, rows };
    rows = [];
  }
  parser.end();
  yield { columns, rows };
}

/** From each key to its added cells, ready to write. */
async function load({ reference, on, add }) {
  const added = new Map();
  for await (const { columns, rows } of batchesOf(reference)) {
    const keyAt = columns.indexOf(on[0]);
    const addedAt = add.map((name) => columns.indexOf(name));
    for (const row of rows) added.set(row[keyAt], lineOf(addedAt.map((at) => row[at])));
  }
  return added;
}

async function* enrich(input, { on, add }, added) {
  const blank = lineOf(add.map(() => ''));
  let isFirst = true;
  for await (const { columns, rows } of batchesOf(input)) {
    const keyAt = columns.indexOf(on[0]);
    let text = isFirst ? `${lineOf([...columns, ...add])}\n` : '';
    isFirst = false;
    for (const row of rows) text += `${lineOf(row)},${added.get(row[keyAt]) ?? blank}\n`;
    yield text;
  }
}

export async function run({ input, output, lookups: [lookup] }) {
  await pipeline(enrich(input, lookup, await load(lookup)), createWriteStream(output));
}
