// A job as a command for a POSIX shell.
import type { Job } from 'rowmatch';
import { join } from 'shlex';
import { commandOf } from '../library.ts';

export const JOB_FILE_NAME = 'job.json';
export const RUN_JOB_FILE = `rowmatch run ${JOB_FILE_NAME}`;

/** Falls back to running the saved job where flags cannot say all of it. */
export const asCommand = (job: Job): string => commandOf(job)?.map(join).join(' \\\n  ') ?? RUN_JOB_FILE;
