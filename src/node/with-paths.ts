// The core's functions, taking paths and every format and database.
import { createLookup as createCoreLookup, type Lookup } from '../create-lookup.ts';
import { type LoadOptions, validLookups } from '../engine.ts';
import { type LookupOptions, type Reference, referenceSchema } from '../job/schema.ts';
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
