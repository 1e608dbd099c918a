import { runJob } from '../../dist/adapters/node/index.bundle.js';
import { jobOf } from './rowmatch/job.mjs';

export async function run(task, { rules }) {
  const matched = [];
  for (const compare of rules) matched.push((await runJob(jobOf(task, { compare }))).lookups[0].matched);
  return { answer: `${matched} matches` };
}
