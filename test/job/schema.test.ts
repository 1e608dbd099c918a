import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { toJsonSchema } from '@valibot/to-json-schema';
import { describe, expect, test } from 'vitest';
import { runJob } from '../../src/adapters/node/index.ts';
import { jobSchema } from '../../src/job/schema.ts';
import { failureOf, runText, STOCK, scratch } from '../harness.ts';

test.each([
  [{ noMatch: 'skip' }, 'lookups[0].noMatch must be "fail" or "ignore"'],
  [{ on: [{ imput: 'sku' }] }, 'lookups[0].on[0].imput is not an option. Did you mean "input"?'],
  [{ cache: { size: 3 } }, 'Did you mean "sizeMB"?'],
  [{ cache: { sizeMB: 0 } }, 'lookups[0].cache.sizeMB must be more than 0.'],
  [{ compare: { ignorecase: true } }, 'Did you mean "ignoreCase"?'],
  [{ compare: 'ci-ai' }, 'Did you mean "ci_ai"?'],
  [{ compare: 'database' }, 'needs a live source'],
  [
    { fallback: { fallback: { compair: 'ci' } } },
    'lookups[0].fallback.fallback.compair is not an option. Did you mean "compare"?',
  ],
  [{ on: [] }, '`on` must name at least one key column'],
  [{ on: [{ input: 'sku', type: 'date', inputFormat: 'dd.mm.yyyy' }] }, 'M is the month and m the minute'],
  [{ on: [{ input: 'sku', inputFormat: '0,0' }] }, 'needs a key whose `type`'],
  [{ reference: { data: STOCK, delimiter: '::' } }, 'must be one ASCII character'],
  [{ reference: { data: STOCK, encoding: 'klingon' } }, '"klingon" is not an `encoding`'],
  [{ reference: {} }, 'needs exactly one of'],
  [{ add: [{ column: 'bin', as: 'sku' }] }, 'that name is taken'],
  [{ matchedColumn: 'sku' }, 'that name is taken'],
  [{ cache: 'partial' }, 'rowmatch/duckdb'],
])('%j is invalid_job', async (options, message) => {
  expect(await failureOf(runText('sku\nK1\n', options))).toMatchObject({
    code: 'invalid_job',
    message: expect.stringContaining(message),
  });
});

test('the published JSON Schema is that of the job', async () => {
  // What only code can give has no place in a job file, and a message is no part of a schema.
  const overrideSchema = ({ valibotSchema }) => (valibotSchema.type === 'custom' ? { not: {} } : undefined);
  const schema = toJsonSchema(jobSchema, { overrideSchema });
  await expect(`${JSON.stringify({ title: 'rowmatch job', ...schema }, null, 1)}\n`).toMatchFileSnapshot(
    '../../docs/job.schema.json',
  );
});

describe('runJob', () => {
  function jobIn(changes = {}) {
    const job = {
      input: { file: 'in.csv' },
      lookups: [{ reference: { file: 'stock.csv' }, on: ['sku'] }],
      output: { match: 'out.csv' },
      ...changes,
    };
    const place = scratch({
      'in.csv': 'sku\nK1\n',
      'miss.csv': 'sku\nK1\nK9\n',
      'stock.csv': STOCK,
      'old.csv': 'old',
      'job.json': `\ufeff${JSON.stringify(job)}`,
    });
    return { ...place, run: (options) => runJob(place.path('job.json'), options) };
  }
  const ENRICHED = 'sku,bin\nK1,north\n';
  const parameter = (name) => `$\{${name}}`;

  test("fills paths from the job's parameters, which the caller's override", async () => {
    const job = jobIn({
      params: { from: 'in', to: 'a' },
      input: { file: `${parameter('from')}.csv` },
      output: { match: `${parameter('to')}.csv` },
    });
    await job.run({ params: { to: 'b' } });
    expect(job.read('b.csv')).toBe(ENRICHED);
    expect((await failureOf(jobIn({ input: { file: parameter('day') } }).run())).message).toContain(
      'needs the parameter "day"',
    );
  });

  test('a failed run leaves what was there', async () => {
    const job = jobIn({ input: { file: 'miss.csv' }, output: { match: 'old.csv' } });
    const before = readdirSync(job.folder);
    expect(await failureOf(job.run())).toMatchObject({
      code: 'no_match',
      file: job.path('miss.csv'),
      line: 3,
      column: 'sku',
      value: 'K9',
    });
    expect([job.read('old.csv'), readdirSync(job.folder)]).toEqual(['old', before]);
  });

  test('enriches a file in place, through a link, keeping its permissions', async () => {
    const job = jobIn({ output: { match: 'link.csv' } });
    symlinkSync('in.csv', job.path('link.csv'));
    chmodSync(job.path('in.csv'), 0o600);
    await job.run();
    expect([
      job.read('in.csv'),
      lstatSync(job.path('link.csv')).isSymbolicLink(),
      statSync(job.path('in.csv')).mode & 0o777,
    ]).toEqual([ENRICHED, true, 0o600]);
  });

  test.each([
    { match: 'stock.csv' },
    { match: 'out.csv', noMatch: 'in.csv' },
    { match: 'out.csv', error: './out.csv' },
  ])('refuses the outputs %j', async (output) => {
    expect((await failureOf(jobIn({ output }).run())).code).toBe('invalid_job');
  });

  test.each([
    { input: { file: 'absent.csv' } },
    { input: { file: '.' } },
    { output: { match: 'absent/out.csv' } },
    { output: { match: '.' } },
  ])('%j is io_failed', async (changes) => {
    expect((await failureOf(jobIn(changes).run())).code).toBe('io_failed');
  });

  test('compresses an output named .gz', async () => {
    const job = jobIn({ output: { match: 'out.csv.gz' } });
    await job.run();
    expect(gunzipSync(readFileSync(job.path('out.csv.gz'))).toString()).toBe(ENRICHED);
  });
});
