// The three promises about the header: no row is skipped, a doubt stops the run, and every source agrees.

import fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { partsOf } from '../../src/base/advice.ts';
import { xlsx } from '../../src/formats/xlsx/index.ts';
import { createLookup, preview } from '../../src/index.ts';
import { collector, STOCK } from '../harness.ts';
import { writeField } from '../plain/read-csv.ts';
import { forAll, inChunks } from './harness.ts';

const use = [xlsx()];
const KEY = 'sku';
const value = fc.constantFrom('', KEY, 'north', 'Ann', 'name', '12', '1,5', '2024', 'a|sku', 'x;y', 'Berg, Jo');
const TITLES = [['Stock list'], ['Stock, north'], ['Exported:', '2024-03-15'], ['# by site']];

/** Its header names every column but the row labels, and any value beside the key may be the key's name. */
const tables = fc.integer({ min: 2, max: 5 }).chain((width) =>
  fc
    .record({
      keyAt: fc.nat(width - 1),
      hasLabels: fc.boolean(),
      cells: fc.array(fc.array(value, { minLength: width, maxLength: width }), { minLength: 1, maxLength: 6 }),
    })
    .map(({ keyAt, hasLabels, cells }) => {
      const names = Array.from({ length: width }, (_, at) => (at === keyAt ? KEY : `c${at}`));
      const rows = [names, ...cells.map((row) => row.with(keyAt, row[keyAt].replace(/^(sku)?$/, 'K1')))];
      return hasLabels ? rows.map((row, at) => [at > 0 ? `r${at}` : '', ...row]) : rows;
    }),
);
const dialects = fc.record({
  delimiter: fc.constantFrom(',', ';', '\t'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  chunks: fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1, maxLength: 3 }),
});

function textOf(rows, { delimiter, lineEnd }, isPadded) {
  const width = Math.max(...rows.map((row) => row.length));
  const cellsOf = (row) => (isPadded ? Array.from({ length: width }, (_, at) => row[at]) : row);
  return rows
    .map(
      (row) =>
        cellsOf(row)
          .map((cell) => writeField(cell, delimiter))
          .join(delimiter) + lineEnd,
    )
    .join('');
}

function workbookOf(rows) {
  const link = (type) => `<r><Relationship Id="${type}" Type="x/${type}" Target="${type}.xml"/></r>`;
  const cellOf = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const parts = {
    '_rels/.rels': link('officeDocument'),
    '_rels/officeDocument.xml.rels': link('worksheet'),
    'officeDocument.xml': '<workbook><sheet name="S" r:id="worksheet"/></workbook>',
    'worksheet.xml': `<worksheet>${rows.map((row) => `<row>${row.map(cellOf).join('')}</row>`).join('')}</worksheet>`,
  };
  const files = Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]);
  return { data: zipSync(Object.fromEntries(files), { level: 0 }), format: 'xlsx' };
}

const lookup = await createLookup({ reference: { data: STOCK }, on: [KEY], add: [], noMatch: 'ignore' }, { use });

/** The rows that come out, as objects, or the error. */
async function outcomeOf(input) {
  const { stream, text } = collector();
  const running = lookup.run(input, { output: { match: stream, format: 'jsonl' } });
  return running.then(
    () => ({ rows: text().split('\n').filter(Boolean).map(JSON.parse) }),
    (error) => ({ code: error.code, error }),
  );
}

const keysOf = ({ rows }) => rows.map((row) => row[KEY]);
const keysIn = ([names, ...rows]) => rows.map((row) => row[names.indexOf(KEY)]);

test('no row is skipped: a run has them all, or stops with a cure that gives them all', async () => {
  const titles = fc.array(fc.constantFrom(...TITLES, [], [KEY]), { maxLength: 3 });
  const above = fc.tuple(titles, fc.constantFrom([], [['Sorted by', KEY]])).map((parts) => parts.flat());
  await forAll(200, fc.tuple(above, tables, dialects, fc.boolean()), async ([notes, table, dialect, isPadded]) => {
    const data = textOf([...notes, ...table], dialect, isPadded);
    const outcome = await outcomeOf({ data });
    if (outcome.rows) return expect(keysOf(outcome)).toEqual(keysIn(table));
    expect(outcome.code).toBe('ambiguous_header');
    const counts = [];
    for (const { cures } of partsOf(outcome.error).filter((part) => part.cures.length > 0)) {
      const cured = await outcomeOf({ data, ...Object.fromEntries(cures.map(({ option, value }) => [option, value])) });
      expect(cured.code).not.toBe('ambiguous_header');
      counts.push(cured.rows?.length ?? 0);
    }
    expect(counts).toHaveLength(2);
    if (notes.length === 0) expect(counts).toContain(table.length - 1);
  });
});

test('titles above a table, with a blank line, change nothing', async () => {
  const above = fc.array(fc.constantFrom(...TITLES), { minLength: 1, maxLength: 3 });
  await forAll(150, fc.tuple(above, tables, dialects, fc.boolean()), async ([notes, table, dialect, isPadded]) => {
    const clean = await outcomeOf({ data: textOf(table, dialect) });
    fc.pre(!!clean.rows);
    expect(keysOf(clean)).toEqual(keysIn(table));
    expect(await outcomeOf({ data: textOf([...notes, [], ...table], dialect, isPadded) })).toEqual(clean);
  });
});

test('a file, a stream in any chunks, a workbook and a preview agree on any lines', async () => {
  const cell = fc.constantFrom('', '', KEY, 'north', 'name', '12', '2024', 'By:');
  const lines = fc.array(fc.array(cell, { maxLength: 4 }), { maxLength: 3 });
  const plain = tables.map((rows) => rows.map((row) => row.map((each) => each.replace(/[,;|] ?/g, '-'))));
  await forAll(200, fc.tuple(lines, plain, dialects), async ([above, table, dialect]) => {
    const rows = [...above, ...table];
    const data = textOf(rows, dialect, true);
    const sources = [{ data }, inChunks({ data }, dialect.chunks), workbookOf(rows)];
    const seen = [];
    for (const source of sources) {
      const outcome = await outcomeOf(source);
      seen.push(outcome.rows ? keysOf(outcome).map((key) => key && `${key}`) : outcome.code);
    }
    expect(seen).toEqual(sources.map(() => seen[0]));
    if (typeof seen[0] === 'string') return;
    for (const source of [{ data }, workbookOf(rows)]) {
      const { columns, rows: shown } = await preview(source, { use });
      expect(shown.map((row) => row[columns.findIndex(({ name }) => name === KEY)])).toEqual(seen[0]);
    }
  });
});
