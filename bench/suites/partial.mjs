import { orders } from '../data/orders.mjs';
import { skewed } from '../data/random.mjs';
import { race } from '../harness/race.mjs';

const workload = orders({ name: 'skewed', rows: 1_000_000, referenceRows: 500_000, chooseCustomer: skewed });

const contenders = [
  { name: 'rowmatch', options: { cache: { mode: 'partial', sizeMB: 5 } }, timeStartUp: true },
  // rowmatch may take three times as long as the one join.
  { name: 'duckdb-wasm', atLeast: 1 / 3 },
  { name: 'duckdb-wasm-row-by-row', options: { rows: workload.rows }, checked: false, atLeast: 50 },
];

export default async function partial(settings) {
  const title = '1,000,000 skewed rows against 500,000, through a partial cache of 5 MB';
  return [await race({ title, workload, contenders }, settings)];
}
