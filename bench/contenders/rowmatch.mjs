import { runJob } from '../../dist/adapters/node/index.bundle.js';
import { jobOf } from './rowmatch/job.mjs';

export async function run(task, { workers = 'auto', ...options } = {}) {
  return { report: await runJob(jobOf(task, options), { workers }) };
}
