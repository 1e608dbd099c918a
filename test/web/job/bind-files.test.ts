import { expect, test } from 'vitest';
import { bindFiles, RemoteFile } from '../../../web/job/bind-files.ts';

const URL = 'https://a.test/stock.rmc';
const file = new File(['select 1'], 'any');
const files = new Map([
  ['given', file],
  [URL, new RemoteFile(URL, 1)],
]);
const bound = async (lookup, params) => (await bindFiles({ input: {}, lookups: [lookup], params }, files)).lookups[0];

test('files take the place of paths, and outputs keep theirs', async () => {
  const lookup = await bound({ reference: { files: ['given', { url: 'given', sheet: 2 }] }, unused: 'given' });
  expect(lookup).toEqual({ reference: { files: [{ data: file }, { data: file, sheet: 2 }] }, unused: 'given' });
});

test("a query gets its text, its tables and the job's parameters", async () => {
  const reference = { sql: { file: 'given' }, tables: { stock: { file: 'given' } }, params: { b: 3 } };
  expect((await bound({ reference }, { a: 1, b: 2 })).reference).toEqual({
    sql: 'select 1',
    tables: { stock: { data: file } },
    params: { a: 1, b: 3 },
  });
});

test('only a URL that the user typed is left to be fetched', async () => {
  expect((await bound({ reference: { cacheFile: { url: URL } } })).reference).toEqual({ cacheFile: { url: URL } });
  for (const reference of [{ url: 'https://b.test/' }, { cacheFile: { url: 'https://b.test/' } }])
    await expect(bound({ reference })).rejects.toThrow('The job reads https://b.test/. Choose that file');
});

test('a database is refused, in a fallback too', async () => {
  const lookup = { reference: { file: 'given' }, fallback: { reference: { database: 'shop.duckdb' } } };
  await expect(bound(lookup)).rejects.toThrow('A browser cannot reach a database');
});

test('counts that no run has made yet are an empty file, with a column for each inherited key', async () => {
  const fallback = { onlyKeys: { file: 'absent', top: 5 } };
  const lookup = await bound({ reference: {}, on: ['a', 'b'], onlyKeys: { file: 'given' }, fallback });
  expect(lookup.onlyKeys).toEqual({ data: file });
  expect(lookup.fallback.onlyKeys).toEqual({ top: 5, data: 'key,key,count,matched\n' });
});
