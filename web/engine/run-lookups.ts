import type { FileOptions, LookupOptions, Report, RunOptions } from 'rowmatch';
import { createLookup } from './engine.ts';

/** Loads the references, runs one input, and frees the memory. */
export async function runLookups(input: FileOptions, lookups: LookupOptions[], options: RunOptions): Promise<Report> {
  const lookup = await createLookup(lookups, { signal: options.signal, onProgress: options.onProgress });
  try {
    return await lookup.run(input, { workers: 'auto', ...options });
  } finally {
    await lookup.close();
  }
}

export const nowhere = (): WritableStream<Uint8Array> => new WritableStream();
