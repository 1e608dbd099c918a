import { compareJob } from '../../dist/adapters/node/index.bundle.js';
import { jobOf } from './rowmatch/job.mjs';

export async function run(task, { rules, workers }) {
  const { input, lookups } = jobOf(task);
  const comparison = await compareJob({ input, lookups }, { rules, workers });
  return { answer: `${comparison.rules.map(({ matched }) => matched)} matches` };
}
