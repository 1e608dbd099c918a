import type { Plugin } from '../../plugin.ts';
import { readArrow } from './read-arrow.ts';
import { writeArrow } from './write-arrow.ts';

/** Reads Arrow IPC files (Feather) and streams, and writes files. Pass the result in `use`. */
export function arrow(): Plugin {
  return { format: { name: 'arrow', read: readArrow, write: writeArrow } };
}
