import { rm } from 'node:fs/promises';
import { buildCacheFile } from '../../dist/adapters/node/index.bundle.js';
import { cacheFileOf, lookupOf } from '../contenders/rowmatch/job.mjs';
import { generate } from '../data/generate.mjs';
import { orders } from '../data/orders.mjs';
import { race } from '../harness/race.mjs';

const workload = orders({ rows: 1000, referenceRows: 1_000_000 });

const contenders = [
  { name: 'cache-file', module: 'rowmatch-load', options: { fromCacheFile: true } },
  { name: 'csv', module: 'rowmatch-load', atLeast: 3 },
];

export default async function cacheFile(settings) {
  const tasks = Object.values(await generate(workload));
  try {
    for (const task of tasks) {
      const { reference, on, add } = lookupOf(task.lookups[0]);
      await buildCacheFile({ reference, on, add }, cacheFileOf(task));
    }
    const title = 'Loading 1,000,000 reference rows';
    return [await race({ title, workload, contenders, rows: workload.referenceRows }, settings)];
  } finally {
    for (const task of tasks) await rm(cacheFileOf(task), { force: true });
  }
}
