import type { Plugin } from '../../plugin.ts';
import { readParquet } from './read-parquet.ts';
import { writeParquet } from './write-parquet.ts';

/** Reads and writes Parquet. Pass the result in `use`. */
export function parquet(): Plugin {
  return { format: { name: 'parquet', read: readParquet, write: writeParquet } };
}
