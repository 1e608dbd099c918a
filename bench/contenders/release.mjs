/** An earlier rowmatch: a built checkout or an installed package, in the folder that ROWMATCH_RELEASE names. */
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { jobOf } from './rowmatch/job.mjs';

const require = createRequire(resolve(process.env.ROWMATCH_RELEASE, 'package.json'));
const { runJob } = await import(pathToFileURL(require.resolve('rowmatch/node')));

export async function run(task, options) {
  return { report: await runJob(jobOf(task, options)) };
}
