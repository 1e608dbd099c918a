import { person } from '../data/cells.mjs';
import { orders } from '../data/orders.mjs';
import { megabytes } from '../harness/print-race.mjs';
import { race } from '../harness/race.mjs';

/** It needs about 6 GB of disk and 8 GB of memory. */
export const onRequest = true;

const workloads = {
  '2,000,000 rows against 10,000': orders(),
  'Ten times the input: 20,000,000 rows against 10,000': orders({ rows: 20_000_000 }),
  '2,000,000 rows against 1,000,000': orders({ referenceRows: 1_000_000 }),
  'Ten times the reference: 2,000,000 rows against 10,000,000': orders({ referenceRows: 10_000_000 }),
  'A cache above 2 GiB: 1,000,000 rows against 4,500,000 of over 500 bytes': orders({
    name: 'large-values',
    rows: 1_000_000,
    referenceRows: 4_500_000,
    customerName: (random) => person(random).padEnd(500, '.'),
  }),
};

export default async function scale(settings) {
  const contenders = [{ name: 'rowmatch', options: { cache: { sizeMB: 3500 } } }, { name: 'duckdb-native' }];
  const races = [];
  for (const [title, workload] of Object.entries(workloads)) {
    const outcome = await race({ title, workload, contenders }, settings);
    const report = outcome.results[0]?.report;
    if (report) console.log(`  The cache holds ${megabytes(report.lookups[0].cacheBytes)} MB.`);
    races.push(outcome);
  }
  return races;
}
