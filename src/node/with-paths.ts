// The core's functions, taking paths and every format and database.
import { resolve } from 'node:path';
import * as cacheFiles from '../cache-file/index.ts';
import { createLookup as createCoreLookup, type Lookup } from '../create-lookup.ts';
import { type LoadOptions, validLookups } from '../engine.ts';
import { invalidJob } from '../errors.ts';
import { type LookupOptions, lookupSchema, type Reference, referenceSchema } from '../job/schema.ts';
import { validate } from '../job/validate.ts';
import { type Preview, type PreviewOptions, preview as previewCore } from '../preview.ts';
import { withNodePlugins } from './plugins.ts';
import { HERE, resolveLookup, resolveReference } from './resolve-job.ts';

export async function createLookup(
  lookups: LookupOptions | LookupOptions[],
  options: LoadOptions = {},
): Promise<Lookup> {
  return createCoreLookup(
    validLookups(lookups).map((lookup) => resolveLookup(lookup, HERE)),
    withNodePlugins(options),
  );
}

export async function preview(table: Reference, options: PreviewOptions = {}): Promise<Preview> {
  return previewCore(resolveReference(validate(referenceSchema, table, 'table'), HERE), withNodePlugins(options));
}

export const buildCacheFile: typeof cacheFiles.buildCacheFile = async (lookup, destination, options = {}) => {
  const resolved = resolveLookup(validate(lookupSchema, lookup, 'lookup'), HERE);
  const { file } = resolved.reference;
  if (file && typeof destination === 'string' && resolve(file) === resolve(destination)) {
    throw invalidJob(`The cache file would overwrite its reference, ${file}. Choose another name.`);
  }
  return cacheFiles.buildCacheFile(resolved, destination, withNodePlugins(options));
};

export const cacheFileInfo: typeof cacheFiles.cacheFileInfo = (cacheFile, options = {}) =>
  cacheFiles.cacheFileInfo(cacheFile, withNodePlugins(options));
