import type { FilePlugin } from '../format.ts';

/** Reads and writes Arrow IPC files (Feather) and streams. Pass the result in `use`. */
export function arrow(): FilePlugin {
  return {
    format: {
      name: 'arrow',
      readBatches: async (source, request) => (await import('./read-arrow.ts')).readArrow(source, request),
      writeBatches: async (request) => (await import('./write-arrow.ts')).writeArrow(request),
    },
  };
}
