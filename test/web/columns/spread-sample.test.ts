import { expect, test } from 'vitest';
import { spreadSample } from '../../../web/columns/spread-sample.ts';

const ROWS = 50_000;
const table = { columns: ['id', 'note'], delimiter: ',', rows: [['10000', 'text']] };
const fileWith = (note) =>
  new File(['id,note\n', ...Array.from({ length: ROWS }, (_, id) => `${id},${note}\n`)], 'a.csv');

test('a sample has whole rows from all over the file', async () => {
  const { data, columns } = await spreadSample(fileWith('text'), {}, table);
  const lines = (await data.text()).trimEnd().split('\n');
  expect(columns).toEqual(table.columns);
  expect(lines.filter((line) => !/^\d+,text$/.test(line))).toEqual([]);
  expect(new Set(lines.map((line) => Math.floor((Number.parseInt(line, 10) / ROWS) * 10))).size).toBe(10);
});

test('there is none where a value holds a line break', async () => {
  expect(await spreadSample(fileWith('"two\nlines"'), {}, table)).toBeUndefined();
});
