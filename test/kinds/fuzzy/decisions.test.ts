// A decision among rows whose keys are equal under the rule.
import { expect, test } from 'vitest';
import { failureOf, runText } from '../../harness.ts';

const reference = `name,country,code
Huíla,Angola,1
Huila,Colombia,2
Central,Ghana,3
Central,Fiji,4
Central,,5
Central,Fiji,6
Lima,=Peru,7
`;
const on = [{ input: 'place', reference: 'name', match: 'fuzzy' }];

function decide(lines, options = {}) {
  const fuzzy = { decisions: { data: `${lines}\n` }, ...options.fuzzy };
  return runText('place\nx\n', { reference, on, ...options, fuzzy }, { output: { columns: ['code'] } });
}

test.each([
  ['the row that it spells', 'place,name\nx,Huila', {}, '2'],
  ['the row that it spells, whichever would win', 'place,name\nx,Huíla', { duplicates: 'last' }, '1'],
  ['the row that it spells, among several matches', 'place,name\nx,Huila', { fuzzy: { maxMatches: 3 } }, '2'],
  ['the winner, for a spelling that none has', 'place,name\nx,HUILA', {}, '1'],
  ['the last of one spelling, if that wins', 'place,name\nx,Central', { duplicates: 'last' }, '6'],
  ['the row with its other cells', 'place,name,reference.country\nx,Central,Fiji', {}, '4'],
  ['the row with all of them', 'reference.code,name,place,Reference.Country\n6,Central,x,Fiji', {}, '6'],
  ['the row whose cell is empty too', 'place,name,reference.country\nx,Central,', {}, '5'],
  ['any row, for an empty cell that none has', 'place,name,reference.country\nx,Huila,', {}, '2'],
  ['the row whose cell was escaped', "place,name,reference.country\nx,Lima,'=Peru", {}, '7'],
  ['the row of its last line', 'place,name,reference.code\nx,Central,4\nX,Central,5', {}, '5'],
  ["its key's row, whatever a column of notes says", 'place,name,country\nx,Lima,Chile', {}, '7'],
  ['every row of its key, where all are wanted', 'place,name\nx,Huila', { duplicates: 'all' }, '1 2'],
  ['one spelling of those, if it says so', 'place,name,reference.name\nx,Huila,Huila', { duplicates: 'all' }, '2'],
  ['all the rows that fit', 'place,name,reference.country\nx,Central,Fiji', { duplicates: 'all' }, '4 6'],
  [
    'the sum of the rows that fit',
    'place,name,reference.country\nx,Central,Fiji',
    { add: ['country', { column: 'code', aggregate: 'sum' }] },
    '10',
  ],
])('a decision gives %s', async (_, lines, options, codes) => {
  const { match } = await decide(lines, options);
  expect(match.trim().split('\n').slice(1).join(' ')).toBe(codes);
});

test('a row that is gone is never replaced by its namesake', async () => {
  const { report } = await decide('place,name,reference.country\nx,Lima,Ohio');
  expect(report.lookups[0].matched).toBe(0);
  expect(report.warnings.map(({ code }) => code)).toContain('stale_decisions');
});

test('a choice by a column that is not added stops the run, where it matters', async () => {
  const error = await failureOf(decide('place,name,reference.country\nx,Central,Fiji', { add: ['code'] }));
  expect(error).toMatchObject({ code: 'invalid_job', column: 'country', cures: [{ option: 'add' }] });
  expect((await decide('place,name,reference.country\nx,Huila,Colombia', { add: ['code'] })).match).toBe('code\n2\n');
});
