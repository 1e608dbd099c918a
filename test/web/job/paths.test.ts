import { expect, test } from 'vitest';
import { fileNameOf, keyCountsReadBy, pathsOf, pathsReadBy, withMainFile } from '../../../web/job/paths.ts';

const query = {
  sql: { file: 'query.sql' },
  tables: { stock: { file: 'stock.csv' }, more: { url: 'https://a.test/b' } },
};
const job = {
  input: { files: ['a.csv', { file: 'b.csv', skipLines: 1 }] },
  lookups: [
    {
      reference: query,
      onlyKeys: { file: 'counts.csv' },
      unused: 'unused.csv',
      fallback: { reference: { file: 'a.csv' } },
    },
    { reference: { cacheFile: 'c.rmc' }, fuzzy: { decisions: { file: 'decisions.csv' } } },
    { reference: { database: 'shop.duckdb' } },
  ],
  output: { match: 'out.csv' },
};

test('the user is asked once for each file that a run must read', () => {
  const wanted = ['a.csv', 'b.csv', 'stock.csv', 'https://a.test/b', 'query.sql', 'c.rmc', 'decisions.csv'];
  expect(pathsReadBy(job)).toEqual(wanted);
  expect(keyCountsReadBy(job)).toEqual(['counts.csv']);
});

test("a table's own paths leave out those of its query", () => {
  expect([job.input, query, { cacheFile: { url: 'u' } }].map(pathsOf)).toEqual([['a.csv', 'b.csv'], [], ['u']]);
});

test.each([
  ['C:\\data\\orders.csv', 'orders.csv'],
  ['https://a.test/x/stock.csv?key=a/b#top', 'stock.csv'],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a job's parameter
  ['in/${month}.csv', 'may.csv'],
])('%s is the file %s', (path, name) => {
  expect(fileNameOf(path, { month: 'may' })).toBe(name);
});

test('a new file goes behind the query, but a cache file takes its place', () => {
  expect(withMainFile(query, { file: 'new.csv' }).tables).toEqual({ ...query.tables, stock: { file: 'new.csv' } });
  expect(withMainFile(query, { cacheFile: 'new.rmc' })).toEqual({ cacheFile: 'new.rmc' });
});
