// People copy cells with their header or without, and text alone cannot show which.
import { computed } from '@preact/signals';
import type { Reference } from 'rowmatch';
import { mainFileOf } from '../job/paths.ts';
import { indexesOf } from '../library.ts';
import { fileOf, job } from './job.ts';
import { readingOf } from './tables.ts';

export class PastedText extends File {}

const isPasted = (options: Reference): boolean => fileOf(options) instanceof PastedText;

const tables = computed(() => [job.value.input, ...job.value.lookups.map(({ reference }) => mainFileOf(reference))]);

/** Until the user says, or a name in the first row is also a column of one of the job's files. */
export function mayLackHeader(options: Reference): boolean {
  if (!isPasted(options) || options.skipLines !== undefined || options.columns) return false;
  const known = tables.value.flatMap((other) => (isPasted(other) ? [] : (readingOf(other).table?.columns ?? [])));
  const { table } = readingOf(options);
  return !!table && !table.columns.some((name) => name.trim() && indexesOf(name, known).length > 0);
}

export const awaitsHeader = computed(() => tables.value.some(mayLackHeader));
