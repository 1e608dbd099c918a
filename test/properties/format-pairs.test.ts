// One job gives the same rows and counts whatever the formats of its input, its reference and its outputs.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { arrow } from '../../src/formats/arrow/index.ts';
import { parquet } from '../../src/formats/parquet/index.ts';
import { xlsx } from '../../src/formats/xlsx/index.ts';
import { createLookup, preview } from '../../src/index.ts';
import { collector } from '../harness.ts';
import { manyOf, maybe, oneOf, textOf } from './arbitraries.ts';
import { forAll } from './harness.ts';

const FORMATS = ['csv', 'json', 'jsonl', 'xlsx', 'parquet', 'arrow'];
const OUTPUTS = ['match', 'noMatch', 'error'];
const use = [xlsx(), parquet(), arrow()];

/** Not the empty string, which delimited text and sheets cannot tell from NULL. */
const text = textOf([...'ab7 ",\\\n\té𝄞{', 'x'.repeat(29)], 4).map((rest) => `v${rest}`);
const key = oneOf('k1', 'K1', 'k1 ', 'k2', 'é', 'É', '007', '7', null);
const added = fc.record({ column: oneOf('v'), replace: maybe(oneOf('note')), default: maybe(oneOf('none')) });

const jobs = fc.record({
  input: manyOf(fc.record({ id: text, k: key, note: fc.option(text) }), 2300),
  reference: fc.array(fc.record({ k: key, v: fc.option(text), w: text }), { minLength: 1, maxLength: 12 }),
  referenceFormat: oneOf(...FORMATS),
  lookup: fc.record({
    compare: oneOf('strict', 'ci'),
    duplicates: oneOf('first', 'last', 'all'),
    noMatch: oneOf('ignore', 'ignore', 'no-match-output', 'error-output', 'drop'),
    add: maybe(added.map((first) => [first, 'w'])),
    matchedColumn: maybe(oneOf('found')),
  }),
});

async function fileOf(objects, format) {
  const lookup = await createLookup({ reference: { data: 'k\n' }, on: ['k'], noMatch: 'ignore' }, { use });
  const { stream, bytes } = collector();
  await lookup.run({ data: objects }, { output: { match: stream, format } });
  return { data: bytes(), format };
}

/** Lines count differently in each format, and JSON without rows has no columns. */
async function rowsIn(data, format) {
  const { columns, rows } = data.length > 0 ? await preview({ data, format }, { use, rows: Infinity }) : { rows: [] };
  return rows.map((cells) =>
    Object.fromEntries(cells.map((cell, at) => [columns[at].name, cell?.replace(/^Line \d+/, '') ?? null])),
  );
}

const countsOf = ({ rows, outputs, rowsWritten, lookups: [{ matched, unmatched, duplicateKeys }] }) => ({
  ...{ rows, outputs, rowsWritten, matched, unmatched, duplicateKeys },
});

async function outcomeOf(input, reference, options, format) {
  const lookup = await createLookup({ ...options, on: ['k'], reference }, { use });
  const files = OUTPUTS.map(collector);
  const output = { format, ...Object.fromEntries(OUTPUTS.map((name, at) => [name, files[at].stream])) };
  const counts = countsOf(await lookup.run(input, { output }));
  return { counts, outputs: await Promise.all(files.map(({ bytes }) => rowsIn(bytes(), format))) };
}

/** The same job on objects, which have no format. */
async function expectedOf({ input, reference, lookup }) {
  const enriched = await (await createLookup({ ...lookup, on: ['k'], reference: { data: reference } })).enrich(input);
  const outputs = OUTPUTS.map((name) =>
    rowsIn(enriched[name].length > 0 ? JSON.stringify(enriched[name]) : '', 'json'),
  );
  return { counts: countsOf(enriched.report), outputs: await Promise.all(outputs) };
}

describe.each(FORMATS)('from %s', (from) => {
  test.each(FORMATS)('to %s', (to) =>
    forAll(
      5,
      fc.noBias(jobs).filter(({ input }) => input.length > 0),
      async (job) => {
        const [input, reference] = [await fileOf(job.input, from), await fileOf(job.reference, job.referenceFormat)];
        expect(await outcomeOf(input, reference, job.lookup, to)).toEqual(await expectedOf(job));
      },
    ),
  );
});
