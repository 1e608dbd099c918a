// Where two features meet.
import { mkdirSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createHandler } from '../../src/adapters/edge/index.ts';
import { buildCacheFile, createLookup } from '../../src/adapters/node/index.ts';
import { collector, scratch } from '../harness.ts';

async function run(options, input, output) {
  const lookup = await createLookup(options);
  const match = collector();
  const { warnings } = await lookup.run(input, { output: { match: match.stream, ...output } });
  await lookup.close();
  return { text: match.text(), warnings };
}

test('fileColumn tells apart files of one name', async () => {
  const root = scratch().folder;
  for (const year of ['2024', '2025']) {
    mkdirSync(`${root}/${year}`);
    writeFileSync(`${root}/${year}/sales.csv`, 'k\na\n');
  }
  const input = { files: [`${root}/*/sales.csv`], fileColumn: 'file' };
  const { text } = await run({ reference: { data: 'k\na\n' }, on: ['k'] }, input);
  expect(text).toBe('k,file\na,2024/sales.csv\na,2025/sales.csv\n');
});

test('decisions without a header say that their first line is no pair', async () => {
  const warningsOf = async (data) => {
    const on = [{ input: 'firm', reference: 'name', match: 'fuzzy' }];
    const options = { reference: { data: 'name\nContoso\n' }, on, noMatch: 'ignore', fuzzy: { decisions: { data } } };
    return (await run(options, { data: 'firm\nBig Blue\n' })).warnings;
  };
  expect(await warningsOf('Big Blue,Contoso\n')).toMatchObject([{ code: 'skipped_lines' }]);
  expect(await warningsOf('firm,name\nBig Blue,Contoso\n')).toEqual([]);
});

describe('the edge handler', () => {
  const lookups = { reference: { data: 'k,bin,cost\na,north,1\na,south,2\n' }, on: ['k'], noMatch: 'no-match-output' };
  const post = (handler, body, type, query = '') =>
    handler(new Request(`http://localhost/${query}`, { method: 'POST', body, headers: { 'content-type': type } }));

  test.each([
    ['first', { omit: ['Cost'] }, { bin: 'north' }],
    ['first', { columns: ['id', { column: 'bin', as: 'place' }] }, { place: 'north' }],
    ['all', { omit: ['cost'] }, [{ bin: 'north' }, { bin: 'south' }]],
  ])('chooses the columns of a GET too: %s, %j', async (duplicates, output, expected) => {
    const handler = createHandler({ lookups: { ...lookups, duplicates }, output });
    const get = async () => (await handler(new Request('http://localhost/?k=a'))).json();
    // The second is answered without waiting for a load.
    expect([await get(), await get()]).toEqual([expected, expected]);
  });

  test('gives each output of a repeated parameter', async () => {
    const response = await post(createHandler({ lookups }), 'k\na\nz\n', 'text/csv', '?output=match&output=noMatch');
    expect(await (await response.formData()).get('noMatch').text()).toBe('k\nz\n');
  });

  test.each([{ columns: ['id', 'bin'] }, { omit: ['id'] }])(
    'with %j, takes no rows but needs the column',
    async (output) => {
      const handler = createHandler({ lookups, output });
      expect(await (await post(handler, '[]', 'application/json')).json()).toEqual([]);
      expect(await (await post(handler, 'k\na\n', 'text/csv')).json()).toMatchObject({ status: 422, column: 'id' });
    },
  );
});

test('a fuzzy match uses every spelling of its key', async () => {
  const unused = collector();
  const reference = { data: 'k\nTailspin Toys\nContoso\nTAILSPIN TOYS\n' };
  const fuzzy = { minConfidence: 0.1 };
  await run(
    { reference, on: [{ input: 'k', match: 'fuzzy' }], fuzzy, unused: unused.stream },
    { data: 'k\nTailspin Toy\n' },
  );
  expect(unused.text()).toBe('k\nContoso\n');
});

test('a term is not searched for in the parts of a split cell, which would count it for each', async () => {
  const on = [{ input: 'k', match: 'term', split: ' ' }];
  await expect(createLookup({ reference: { data: 'k\na\n' }, on })).rejects.toThrow('takes no `split`');
});

test('a cache file that is read as text is recognized', async () => {
  const file = scratch().path('download');
  await buildCacheFile({ reference: { data: 'k\na\n' }, on: ['k'] }, file);
  await expect(createLookup({ reference: { file }, on: ['k'] })).rejects.toThrow('not text but a cache file');
});
