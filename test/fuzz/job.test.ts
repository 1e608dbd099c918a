import { readdirSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runJob } from '../../src/adapters/node/index.ts';
import { scratch } from '../harness.ts';
import { oneOf } from '../properties/arbitraries.ts';
import { forAll } from '../properties/harness.ts';
import { edits, endOf, jsonEdits } from './mutate.ts';

const FILES = {
  'in.csv': 'sku,day,note\nK1,1.2.2024,a\nk2,2.2.2024,b\nK9,,c\n',
  'stock.csv': 'sku,from,to,bin\nK1,2024-01-01,,north\nK2,,2024-12-31,south\n',
};
// biome-ignore lint/suspicious/noTemplateCurlyInString: a job's own parameter
const WITH_PARAMETER = '${name}.csv';
const reference = { file: 'stock.csv' };
const SEEDS = [
  { input: { file: 'in.csv' }, lookups: [{ reference, on: ['sku'], noMatch: 'drop' }], output: { match: 'out.csv' } },
  {
    version: 1,
    params: { name: 'in' },
    input: { file: WITH_PARAMETER, delimiter: ',', skipLines: 0, nullText: ['NA'], encoding: 'latin1' },
    lookups: [
      {
        name: 'stock',
        reference,
        on: [{ input: 'sku', reference: 'sku', compare: { ignoreCase: true, trim: 'both' } }],
        range: { input: 'day', from: 'from', to: 'to', type: 'date', inputFormat: 'd.M.yyyy' },
        add: [{ column: 'bin', replace: 'note', default: 'none', maxLength: 4, onTruncate: 'error-output' }],
        noMatch: 'no-match-output',
        keyCounts: 'counts.csv',
      },
      {
        reference: { ...reference, columns: ['a', 'b', 'c', 'd'], skipLines: 1 },
        on: [{ input: 'sku', reference: 'a' }],
        cache: { mode: 'full', sizeMB: 1 },
        onlyKeys: { file: 'hot.csv', top: 5 },
        matchedColumn: 'found',
        noMatch: 'ignore',
        fallback: { compare: 'loose', duplicates: 'last' },
      },
    ],
    output: { match: 'out.jsonl', noMatch: 'missed.csv', error: 'errors.csv', escapeFormulas: true, bom: true },
    onBadRow: 'error-output',
  },
];
// Nothing here names a database, an address or standard input, so no job reaches beyond its folder.
const VALUES = [
  ...[undefined, null, true, false, 0, 1, -1, 0.5, 2 ** 31, 2 ** 32, 1e21, [], {}, [[]], [null], ['sku', 'sku']],
  ...['', ' ', '.', '\0', '\ud800', '__proto__', 'constructor', 'toString', 'x'.repeat(300), 'a', '7', 'é'],
  ...['integer', 'timestamp', 'uuid', '0,0', 'yyyy', 'fail', 'ignore', 'json', 'database', 'utf-16le'],
];
const NAMES = [
  'on',
  'add',
  'as',
  'data',
  'type',
  'range',
  'fallback',
  'format',
  'gzip',
  'sheet',
  'columns',
  'delimiter',
  'default',
  'header',
  'cacheFile',
  'compare',
  'params',
  'constructor',
];

async function endsOf(cases, jobs) {
  const { folder, path } = scratch();
  const ends = new Set();
  await forAll(cases, jobs, async (text) => {
    for (const [name, content] of Object.entries({ ...FILES, 'job.json': Buffer.from(text, 'latin1') }))
      writeFileSync(path(name), content);
    const before = readdirSync(folder);
    const end = await endOf(runJob(path('job.json')));
    if (end !== 'done') expect(readdirSync(folder)).toEqual(before);
    ends.add(end);
  });
  return [...ends];
}

test('a job with odd values runs, or gets one of our errors and leaves no file', async () => {
  const jobs = fc
    .tuple(oneOf(...SEEDS), jsonEdits(VALUES, NAMES))
    .map(([seed, edit]) => Buffer.from(JSON.stringify(edit(seed))).toString('latin1'));
  expect(await endsOf(2500, jobs)).toEqual(expect.arrayContaining(['done', 'invalid_job', 'unknown_column']));
});

test('so does a job with slips in its text', async () => {
  const slips = edits(['', '"', ',', '{', '}', '[', ']', ':', '\\', '0', 'null']);
  const jobs = fc
    .tuple(oneOf(...SEEDS), slips)
    .map(([seed, edit]) => edit(JSON.stringify(seed)).toString('latin1'))
    .filter((text) => !text.includes('/'));
  expect(await endsOf(500, jobs)).toContain('invalid_job');
});
