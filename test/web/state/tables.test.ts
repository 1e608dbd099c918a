import { expect, test } from 'vitest';
import { start } from '../harness.ts';

const { job, patchJob } = await import('../../../web/state/job.ts');
const { inputTable, readingOf } = await import('../../../web/state/tables.ts');

test('a malformed row ends the sample, and does not hide the columns', async () => {
  await start('a,b\n1,2\n3,4\n5,6\n7,8,9\n');
  expect(inputTable.value.columns).toEqual(['a', 'b']);
  expect(inputTable.value.rows).toHaveLength(3);
  expect(inputTable.value.badRow.code).toBe('field_count');
});

test('a file is read once for each set of options', async () => {
  await start();
  const { input } = job.value;
  const first = inputTable.value;
  patchJob({ input: { ...input, skipLines: 1 } });
  expect(inputTable.value).toBeUndefined();
  expect(readingOf({ ...input }).table).toBe(first);
});
