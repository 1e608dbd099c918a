import { computed } from '@preact/signals';
import { inputNamesOf } from '../job/options.ts';
import { job, missingPaths } from './job.ts';
import { awaitsHeader } from './pasted.ts';
import { awaitsKeys } from './suggestions.ts';
import { readingOf } from './tables.ts';

/** Why the job cannot run yet. */
export const obstacle = computed((): string | undefined => {
  const { input, lookups } = job.value;
  if (missingPaths.value.length > 0) return "Choose the job's files first.";
  if (awaitsHeader.value) return 'Say under Files whether what you pasted has a header.';
  if (lookups.some((lookup) => awaitsKeys(lookup) || inputNamesOf(lookup).length === 0))
    return 'Each lookup needs a pair of columns.';
  const readings = [input, ...lookups.map(({ reference }) => reference)].map(readingOf);
  return readings.some(({ table, error }) => !table && !error) ? 'Reading…' : undefined;
});
