/** Loaded into the command line's process, to tell its peak memory on file descriptor 3. */
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
import { peakBytes } from '../../harness/peak-memory.mjs';

if (isMainThread) process.on('exit', () => writeSync(3, String(peakBytes())));
