import { expect, test } from 'vitest';
import { chosenColumns, outputOptionsFor, reconcileOutput } from '../../../web/job/output-columns.ts';

const ALL = ['a', 'b', 'c'];
const chosen = (...names) => names.map((column) => ({ column }));

test.each([
  [chosen('a', 'b', 'c'), {}],
  [chosen('a', 'c'), { omit: ['b'] }],
  [chosen('c', 'a'), { columns: ['c', 'a'] }],
  [[{ column: 'a', as: 'z' }], { columns: [{ column: 'a', as: 'z' }] }],
])('%j is stated as %j, and read back', (columns, options) => {
  expect(outputOptionsFor(columns, ALL)).toEqual(options);
  expect(chosenColumns(options, ALL)).toEqual(columns);
});

test('a list takes in a new column, but not one that was unticked', () => {
  const { kept, dropped } = reconcileOutput({ columns: ['c', 'gone'] }, ['a', 'new', 'c'], ['a', 'c', 'gone']);
  expect(kept).toEqual({ columns: ['new', 'c'] });
  expect(dropped).toEqual(['A column of the output: there is no column “gone”.']);
});

test('an omitted column that is gone goes without a word', () => {
  expect(reconcileOutput({ omit: ['gone'] }, ALL, ALL)).toEqual({ kept: {}, dropped: [] });
});
