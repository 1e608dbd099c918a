export { compareJob, runJob } from './run-job.ts';
export { createLookup, preview } from './with-paths.ts';
