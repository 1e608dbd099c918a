import { expect, test } from 'vitest';
import { CUSTOMERS, choose, start } from '../harness.ts';

const { job, lookup, patchLookup, patchOutput } = await import('../../../web/state/job.ts');
const { changes, droppedFromOutput, followColumns } = await import('../../../web/state/reconcile.ts');

followColumns();

test('a setting goes with its column, is told, and comes back with it', async () => {
  await start();
  patchLookup({ on: ['customer'], add: ['name', 'city'] });
  await choose('reference', 'towns.csv', 'customer,name\nC1,Ada\n');
  expect(lookup.value.add).toEqual(['name']);
  expect(changes.value[0].dropped).toEqual(['An added column: the reference has no column “city”.']);
  await choose('reference', 'again.csv', CUSTOMERS);
  expect(lookup.value.add).toEqual(['name', 'city']);
  expect(changes.value[0]).toBeUndefined();
});

test('the choice of output columns follows a column that is unticked', async () => {
  await start();
  patchLookup({ on: ['customer'] });
  patchOutput({ columns: ['city', 'order'] });
  patchLookup({ add: [] });
  expect(job.value.output.columns).toEqual(['order']);
  expect(droppedFromOutput.value).toEqual(['A column of the output: there is no column “city”.']);
});
