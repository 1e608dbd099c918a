import { tableFromArrays, tableToIPC } from '@uwdata/flechette';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeJob } from '../../src/api/describe.ts';
import { arrow } from '../../src/formats/arrow/index.ts';
import { buildCacheFile, cacheFileInfo, preview, RowmatchError } from '../../src/index.ts';
import { collector, runText } from '../harness.ts';
import { forAll } from '../properties/harness.ts';

const use = [arrow()];
const csv = (...columns) => ({ data: `${columns.map(() => '1')}\n`, columns });
const typed = (columns) => ({ data: tableToIPC(tableFromArrays(columns), {}), format: 'arrow' });

async function cacheFileOf(lookup) {
  const file = collector();
  await buildCacheFile(lookup, file.stream);
  return { cacheFile: { data: file.bytes() } };
}

const TYPED = typed({ id: Int32Array.of(1), name: ['1'], size: Float64Array.of(1) });
const INPUTS = [csv('id', 'name', 'size'), csv('ID', 'name', 'name_ref', 'Term', 'size', ''), TYPED];
const REFERENCES = [
  csv('id', 'name', 'size', 'city'),
  csv('Name', 'id', '', '_Similarity', 'size'),
  csv('id', 'name', 'size', 'size'),
  TYPED,
  typed({ id: ['1'], name: ['1'], size: Int32Array.of(1) }),
  await cacheFileOf({ reference: csv('id', 'name', 'size'), on: ['id'] }),
];

const heads = new Map();
for (const table of [...INPUTS, ...REFERENCES])
  heads.set(
    table,
    table.cacheFile ? { cacheFile: await cacheFileInfo(table.cacheFile) } : await preview(table, { use }),
  );

const describe = (job) => describeJob(job, (table) => heads.get(table));
const namesOf = (columns) => columns?.map(({ name }) => name);

const oneOf = (...values) => fc.constantFrom(...values);
const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, arbitrary);
const column = oneOf('id', 'id', 'id', 'name', 'name', 'name', 'size', 'city', 'name_ref');
const key = fc.oneof(
  { arbitrary: oneOf('id', 'id', 'name'), weight: 3 },
  fc.record({
    input: fc.oneof(column, oneOf('name', ['id', 'name'])),
    reference: oneOf('id', 'name', 'size'),
    match: oneOf(undefined, 'fuzzy', 'fuzzy', 'term', 'prefix'),
    type: rarely(oneOf('text', 'integer')),
  }),
);
const keys = fc.array(key, { minLength: 1, maxLength: 2 });
const added = fc.oneof(
  column,
  fc.record({ column, as: oneOf('extra', 'other', 'name') }),
  fc.record({ column, replace: column }),
  fc.constant({ aggregate: 'count', as: 'count' }),
);
const lookup = fc.record({
  reference: oneOf(...REFERENCES),
  on: keys,
  range: rarely(rarely(fc.constant({ input: 'size', from: 'size' }))),
  add: fc.option(fc.array(added, { maxLength: 2 }), { nil: undefined, freq: 2 }),
  matchedColumn: rarely(oneOf('found', 'extra')),
  matchedByColumn: rarely(oneOf('by')),
  fallback: rarely(fc.record({ on: keys, reference: rarely(oneOf(...REFERENCES)) })),
  noMatch: fc.constant('ignore'),
});
const output = rarely(
  fc.oneof(
    fc.record({ omit: fc.array(column, { maxLength: 2 }) }),
    fc.record({
      columns: fc.array(fc.oneof(column, fc.record({ column, as: column })), { minLength: 1, maxLength: 3 }),
    }),
  ),
);
const jobs = fc.record({ input: oneOf(...INPUTS), lookups: fc.array(lookup, { minLength: 1, maxLength: 3 }), output });

async function outcomeOfRun({ input, lookups, output }) {
  try {
    const { match, report } = await runText(input, lookups, { use, output, onBadRow: 'error-output' });
    const warnings = report.warnings.filter(({ code }) => code === 'renamed_column');
    return { header: match.split(/\r?\n/)[0], warnings: warnings.map(({ message }) => message) };
  } catch (error) {
    if (!(error instanceof RowmatchError)) throw error;
    return { code: error.code, message: error.message };
  }
}

test('a description gives the header of a real run, or its error', async () => {
  const seen = new Set();
  await forAll(1000, jobs, async (job) => {
    const { written, warnings, refusal } = describe(job);
    const foreseen = refusal
      ? { code: refusal.code, message: refusal.message }
      : { header: namesOf(written).join(), warnings: warnings.map(({ message }) => message) };
    expect(foreseen).toEqual(await outcomeOfRun(job));
    seen.add(refusal?.code ?? `a chain of ${job.lookups.length}`);
  });
  const refusals = ['invalid_job', 'unknown_column', 'ambiguous_column', 'type_mismatch', 'invalid_key_type'];
  expect(seen).toEqual(new Set(['a chain of 1', 'a chain of 2', 'a chain of 3', ...refusals]));
});

test('a fault that names no column leaves every column as it was', async () => {
  await forAll(500, jobs, (job) => {
    const whole = describe(job);
    if (whole.refusal) return;
    const faulty = describe({ ...job, lookups: job.lookups.with(0, { ...job.lookups[0], compare: 'no such rule' }) });
    const outline = ({ columns, lookups }) => [
      namesOf(columns),
      lookups.map(({ usable, addedByDefault }) => [namesOf(usable), addedByDefault]),
    ];
    expect(faulty.refusal.code).toBe('invalid_job');
    expect(outline(faulty)).toEqual(outline(whole));
  });
});

test('a key has the type of a schema, and a range none if its bounds decide', () => {
  const on = [{ input: 'name', match: 'prefix' }, 'id'];
  const fallback = { reference: REFERENCES[0], on: ['id'], range: { input: 'size', from: 'size' } };
  const { lookups } = describe({ input: INPUTS[0], lookups: [{ reference: TYPED, on, fallback }] });
  expect(lookups[0].keys).toEqual([
    [
      { position: 1, type: 'integer' },
      { position: 0, type: 'text' },
    ],
    [{ position: 0, type: 'text' }, {}],
  ]);
});

test('a later lookup is told where each column comes from', () => {
  const first = { reference: REFERENCES[0], on: ['id'], add: [{ column: 'city', replace: 'size' }, 'name'] };
  const { lookups } = describe({ input: INPUTS[0], lookups: [first, { reference: REFERENCES[0] }] });
  expect(lookups[1].usable.map(({ name }) => name)).toEqual(['id', 'name', 'size', 'name_ref']);
  expect(lookups[1].usable[3].from).toEqual({ lookup: 0, index: 1 });
});

test('a lookup with no key yet would add every named column', () => {
  const { lookups, refusal } = describe({ input: INPUTS[0], lookups: [{ reference: REFERENCES[1] }] });
  expect(lookups[0].addedByDefault).toEqual(['Name', 'id', '_Similarity', 'size']);
  expect(refusal.code).toBe('invalid_job');
});

test('keys of kinds that cannot go together are still not added', () => {
  const on = [
    { input: 'id', match: 'prefix' },
    { input: 'name', match: 'suffix' },
  ];
  const { lookups, refusal } = describe({ input: INPUTS[0], lookups: [{ reference: REFERENCES[0], on }] });
  expect([refusal.code, lookups[0].addedByDefault]).toEqual(['invalid_job', ['size', 'city']]);
});

test('an unread file refuses nothing, and hides only what comes after it', () => {
  const lookups = [
    { reference: { file: 'unread.csv' }, on: ['id'] },
    { reference: REFERENCES[0], on: ['id'] },
  ];
  const description = describe({ input: INPUTS[0], lookups });
  expect(namesOf(description.lookups[0].usable)).toEqual(['id', 'name', 'size']);
  expect(description.lookups[1]).toEqual({ addedByDefault: ['name', 'size', 'city'] });
  expect([description.columns, description.refusal]).toEqual([undefined, undefined]);
});

test('a fault of the plan is refused before every file is read', () => {
  const on = [{ input: 'id', match: 'fuzzy' }];
  const lookup = { reference: REFERENCES[0], on, cache: 'partial', fallback: { reference: { file: 'unread.csv' } } };
  expect(describe({ input: INPUTS[0], lookups: [lookup] }).refusal.message).toContain('needs `cache: "full"`');
});
