import { orders } from '../data/orders.mjs';
import { race } from '../harness/race.mjs';

export default async function objects(settings) {
  const title = '500,000 objects against 10,000, in memory (the peak includes reading and writing them)';
  const contenders = [{ name: 'rowmatch', module: 'rowmatch-enrich' }, { name: 'map' }, { name: 'map-spread' }];
  return [await race({ title, workload: orders({ rows: 500_000 }), contenders }, settings)];
}
