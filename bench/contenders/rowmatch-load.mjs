import { createLookup } from '../../dist/adapters/node/index.bundle.js';
import { cacheFileOf, lookupOf } from './rowmatch/job.mjs';

/** Only the load is timed. The run after it shows that the lookup is ready, and gives the same answers. */
export async function run(task, { fromCacheFile }) {
  const fromCsv = lookupOf(task.lookups[0]);
  const options = fromCacheFile ? { ...fromCsv, reference: { cacheFile: cacheFileOf(task) } } : fromCsv;
  const start = performance.now();
  const lookup = await createLookup(options);
  const ms = performance.now() - start;
  await lookup.run({ file: task.input }, { output: { match: task.output } }).finally(lookup.close);
  return { ms };
}
