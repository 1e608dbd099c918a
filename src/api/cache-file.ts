import { untilAborted } from '../base/abort.ts';
import { advice, option } from '../base/advice.ts';
import { invalidJob } from '../base/errors.ts';
import type { Warning } from '../base/report.ts';
import { type LoadOptions, startToolEngine, validLookups, withResources } from '../exec/engine.ts';
import type { CacheFileInfo } from '../indexes/cache-file/header.ts';
import { filesOf, writeWhole } from '../io/files.ts';
import type { Destination } from '../io/sink.ts';
import { cacheOptions } from '../job/plan.ts';
import { type LookupOptions, type Reference, referenceSchema } from '../job/schema.ts';
import { validate } from '../job/validate.ts';

export interface CacheFileOptions extends LoadOptions {
  /** Writes, in bounded memory, a file that partial and no cache can ask by ranges. */
  paged?: boolean;
}

/** Loads the reference of a lookup, and writes it with its keys, types and rule as a cache file. */
export function buildCacheFile(
  lookup: LookupOptions,
  destination: Destination,
  options: CacheFileOptions = {},
): Promise<CacheFileInfo & { warnings: Warning[] }> {
  return writeWhole(destination, filesOf(options.use ?? []), async (sink) => {
    const [valid, ...others] = validLookups(lookup);
    if (others.length > 0) throw invalidJob('A cache file holds one lookup. Build a file for each.');
    if (valid.fallback) throw invalidJob(advice`A cache file holds one lookup, with no ${option('fallback')}.`);
    if (cacheOptions(valid).mode !== 'full') {
      throw invalidJob(advice`A cache file is built with ${option('cache', 'full')}.`);
    }
    if (valid.add?.some((added) => typeof added === 'object' && added.aggregate)) {
      throw invalidJob(advice`A cache file holds rows. Give the ${option('aggregate')} to the lookup that uses it.`);
    }
    const { signal = new AbortController().signal } = options;
    const write = (bytes: Uint8Array): Promise<void> => untilAborted(sink.write(bytes), signal);
    if (options.paged) {
      const { writePagedFile } = await import('../indexes/cache-file/paged/write.ts');
      const { close, ...info } = await withResources(options, (context) => writePagedFile(valid, context, write));
      await close();
      return info;
    }
    const { writeCacheFile } = await import('../indexes/cache-file/write.ts');
    const engine = await startToolEngine([valid], options);
    try {
      const [level] = engine.lookups[0].levels;
      const info = await writeCacheFile(engine.kernel, level, write);
      return { ...info, warnings: level.loaded.warnings };
    } finally {
      await engine.close();
    }
  });
}

/** Reads only the head of the file. `memoryBytes` is the most that loading it whole takes. */
export async function cacheFileInfo(
  cacheFile: NonNullable<Reference['cacheFile']>,
  options: Pick<LoadOptions, 'use' | 'signal'> = {},
): Promise<CacheFileInfo> {
  validate(referenceSchema.entries.cacheFile.wrapped, cacheFile, 'cacheFile');
  const { openCacheFile } = await import('../indexes/cache-file/read.ts');
  const { info, close } = await withResources(options, (context) => openCacheFile(cacheFile, undefined, context));
  await close();
  return info;
}
