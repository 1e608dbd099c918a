import { expect, test } from 'vitest';
import { withMissesApart } from '../../../web/job/only-misses.ts';
import { runText } from '../../harness.ts';

const INPUT = 'a,b\nK1,K1\nX,K1\nK1,X\nX,X\n';
const lookupOn = (input, noMatch) => ({ on: [{ input, reference: 'sku' }], add: [], noMatch });

test.each([
  [[lookupOn('a', 'ignore')], ['X,K1', 'X,X']],
  [
    [lookupOn('a', 'ignore'), lookupOn('b', 'ignore')],
    ['X,K1,lookup1', 'K1,X,lookup2', 'X,X,lookup1'],
  ],
  [[lookupOn('a', 'ignore'), lookupOn('b', 'no-match-output')], ['X,K1,lookup1']],
])('only the misses that the match output shows are set apart (%#)', async (lookups, rows) => {
  const { noMatch } = await runText(INPUT, withMissesApart(lookups));
  expect(noMatch.trimEnd().split('\n').slice(1)).toEqual(rows);
});
