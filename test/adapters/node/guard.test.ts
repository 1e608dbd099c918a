import { once } from 'node:events';
import { chmodSync, linkSync, lstatSync, readdirSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildCacheFile, compareJob, createLookup, runJob } from '../../../src/adapters/node/index.ts';
import { failureOf, STOCK, scratch } from '../../harness.ts';

const INPUT = 'sku\nK1\n';
const ENRICHED = 'sku,bin\nK1,north\n';
const FILES = { 'in.csv': INPUT, 'stock.csv': STOCK, 'other.csv': STOCK, 'query.txt': 'select * from t' };

/** A job file, so that paths are relative to the folder. */
function jobWith(output, lookup = {}) {
  const lookups = [{ reference: { file: 'stock.csv' }, on: ['sku'], ...lookup }];
  const files = { ...FILES, 'job.json': JSON.stringify({ input: { file: 'in.csv' }, lookups, output }) };
  const place = scratch(files);
  const run = () => runJob(place.path('job.json'));
  async function expectRefusal(message, work = run) {
    const before = readdirSync(place.folder);
    expect(await failureOf(work())).toMatchObject({ code: 'invalid_job', message: expect.stringMatching(message) });
    expect(readdirSync(place.folder)).toEqual(before);
    for (const [name, content] of Object.entries(files)) expect(place.read(name)).toBe(content);
  }
  return { ...place, run, expectRefusal };
}

describe('the guard', () => {
  const query = { reference: { sql: { file: 'query.txt' }, tables: { t: { file: 'other.csv' } } } };
  test.each([
    ['a fallback', { match: 'other.csv' }, { fallback: { reference: { file: 'other.csv' } } }],
    ['a table of a query', { match: 'other.csv' }, query],
    ['a SQL file', { match: 'query.txt' }, query],
    ['the job file', { match: 'job.json' }, {}],
    ['the input from the no-match output', { match: 'out.csv', noMatch: 'in.csv' }, {}],
    ['the input from key counts', { match: 'out.csv' }, { keyCounts: 'in.csv' }],
    ['an input that is also the reference', { match: 'in.csv' }, { reference: { file: 'in.csv' } }],
  ])('protects %s', (_, output, lookup) => jobWith(output, lookup).expectRefusal(/would overwrite/));

  test.each([
    ['symbolic', symlinkSync],
    ['hard', linkSync],
  ])('sees through a %s link', (_, link) => {
    const job = jobWith({ match: 'link.csv' });
    link(job.path('stock.csv'), job.path('link.csv'));
    return job.expectRefusal(/link.csv would overwrite .* the reference .*stock.csv/);
  });

  test('sees that two new outputs are one through a linked folder', () => {
    const job = jobWith({ match: 'out.csv', error: 'here/out.csv' });
    symlinkSync('.', job.path('here'));
    return job.expectRefusal(/Two outputs/);
  });

  test('stands before a cache file, findings and the run of a loaded lookup', async () => {
    const { path, expectRefusal } = jobWith({});
    const lookup = { reference: { file: path('stock.csv') }, on: ['sku'] };
    await expectRefusal(/would overwrite/, () => buildCacheFile(lookup, path('stock.csv')));
    await expectRefusal(/would overwrite/, () => compareJob(path('job.json'), { output: path('in.csv') }));
    const loaded = await createLookup(lookup);
    onTestFinished(loaded.close);
    await expectRefusal(/would overwrite/, () => loaded.run({ data: INPUT }, { output: { match: path('stock.csv') } }));
  });

  test.each(['a.duckdb', 'a.XLS', 'a.ods', 'a.sqlite.gz'])('refuses to write %s', (match) =>
    jobWith({ match }).expectRefusal(/cannot be written as/),
  );

  test('lets the match output replace the input', async () => {
    const job = jobWith({ match: 'in.csv' });
    await job.run();
    expect(job.read('in.csv')).toBe(ENRICHED);
  });
});

test('a replaced output keeps its mode and its link', async () => {
  const job = jobWith({ match: 'link.csv' });
  chmodSync(job.path('other.csv'), 0o666);
  symlinkSync('other.csv', job.path('link.csv'));
  await job.run();
  expect([job.read('other.csv'), statSync(job.path('other.csv')).mode & 0o777]).toEqual([ENRICHED, 0o666]);
  expect(lstatSync(job.path('link.csv')).isSymbolicLink()).toBe(true);
});

test('an input that shrinks fails the run', async () => {
  const { path } = scratch({ 'in.csv': `sku\n${'K1\n'.repeat(3_000_000)}` });
  const match = new WritableStream({ write: () => truncateSync(path('in.csv'), INPUT.length) });
  const lookup = await createLookup({ reference: { data: STOCK }, on: ['sku'] });
  onTestFinished(lookup.close);
  const { code, message } = await failureOf(lookup.run({ file: path('in.csv') }, { output: { match } }));
  expect([code, message]).toEqual(['io_failed', expect.stringContaining('cut short')]);
});

test.each([
  ['sends a part', `HTTP/1.1 206 Partial Content\r\nContent-Length: ${STOCK.length}\r\n\r\n${STOCK}`, 30, '206'],
  ['stalls in the body', `HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n${STOCK}`, 1, 'nothing came'],
  ['never answers', '', 1, 'nothing came'],
])('a URL that %s fails the load', async (_, answer, timeoutSeconds, cause) => {
  const server = createServer((socket) => socket.on('error', () => {}).once('data', () => socket.write(answer)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const reference = { url: `http://127.0.0.1:${server.address().port}/stock.csv`, timeoutSeconds };
  const { code, message } = await failureOf(createLookup({ reference, on: ['sku'] }));
  expect([code, message]).toEqual(['io_failed', expect.stringContaining(cause)]);
});

test('a folder in place of a file is called that', async () => {
  const { folder, path } = scratch({ 'stock.csv': STOCK });
  const [file, wrong] = [{ file: path('stock.csv') }, { file: folder }];
  const job = (input, reference, match = path('out.csv')) => ({
    ...{ version: 1, input, output: { match } },
    lookups: [{ reference, on: ['sku'] }],
  });
  for (const given of [job(wrong, file), job(file, wrong), job(file, file, folder), folder]) {
    expect((await failureOf(runJob(given))).message).toContain('it is a folder. Name a file in it');
  }
});

test('a file or a folder in place of a database is called that', async () => {
  const { folder, path } = scratch({ 'stock.csv': STOCK });
  const failure = async (reference) => (await failureOf(createLookup({ reference, on: ['sku'] }))).message;
  expect(await failure({ database: folder, table: 'stock' })).toContain('is a folder');
  expect(await failure({ database: path('stock.csv'), table: 'stock' })).toContain('stock.csv is not a database');
  expect(await failure({ sql: 'from planes', tables: {} })).toMatch(/planes does not exist! On the command line/);
});

test('a column that a cache file lacks is not blamed on its header', async () => {
  const { path } = scratch();
  await buildCacheFile({ reference: { data: STOCK }, on: ['sku'] }, path('stock.rmc'));
  const error = await failureOf(
    createLookup({ reference: { cacheFile: path('stock.rmc') }, on: ['sku'], add: ['bim'] }),
  );
  expect(error.message).toMatch(/Did you mean "bin"\?$/);
});
