import { expect, test } from 'vitest';
import { addLookup, current, job, patchLookup, patchOutput, removeLookup, startJob } from '../../../web/state/job.ts';

test('a patch reaches only the lookup that is being edited, and keeps what has no control', () => {
  startJob({ input: {}, lookups: [{ reference: { timeoutSeconds: 5 }, on: ['a'] }] });
  addLookup();
  patchLookup({ on: ['b'] });
  expect(job.value.lookups.map(({ on }) => on)).toEqual([['a'], ['b']]);
  removeLookup();
  expect([current.value, job.value.lookups]).toEqual([0, [{ reference: { timeoutSeconds: 5 }, on: ['a'] }]]);
});

test('an output goes with the last setting that sent rows to it', () => {
  startJob();
  patchLookup({ noMatch: 'no-match-output' });
  patchOutput({ noMatch: 'missed.csv', error: 'errors.csv' });
  patchLookup({ noMatch: 'drop' });
  expect(job.value.output).toEqual({ escapeFormulas: true, error: 'errors.csv' });
});
