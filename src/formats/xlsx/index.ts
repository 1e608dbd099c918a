import type { Plugin } from '../../plugin.ts';
import { readXlsx } from './read-xlsx.ts';
import { writeXlsx } from './write-xlsx.ts';

/** Reads and writes Excel workbooks. Pass the result in `use`. */
export function xlsx(): Plugin {
  return { format: { name: 'xlsx', read: readXlsx, write: writeXlsx } };
}
