import { runJob } from '../../dist/node/index.js';
import { cacheFileOf, jobOf } from './rowmatch/job.mjs';

export async function run(task) {
  const lookup = { reference: { cacheFile: cacheFileOf(task) }, on: task.lookups[0].on, noMatch: 'ignore' };
  return { report: await runJob({ ...jobOf(task), lookups: [lookup] }) };
}
