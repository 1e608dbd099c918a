import type { FilePlugin } from '../format.ts';

/** Reads and writes Parquet. Pass the result in `use`. */
export function parquet(): FilePlugin {
  return {
    format: {
      name: 'parquet',
      readBatches: async (source, request) => (await import('./read-parquet.ts')).readParquet(source, request),
      writeBatches: async (request) => (await import('./write-parquet.ts')).writeParquet(request),
    },
  };
}
