import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const REPORT_PEAK = new URL('rowmatch/report-peak.mjs', import.meta.url).href;

async function* throttle(chunks, bytesPerSecond) {
  let due = performance.now();
  for await (const chunk of chunks) {
    due += (1000 * chunk.length) / bytesPerSecond;
    if (due > performance.now()) await sleep(due - performance.now());
    yield chunk;
  }
}

/** The command line, start-up included: into a file, or into a pipe that is read at `bytesPerSecond`. */
export async function run({ input, output, lookups: [{ reference, on, add }] }, { bytesPerSecond, folder = PROJECT }) {
  const command = join(folder, 'dist/cli/main.js');
  const flags = ['--on', on.join(), '--add', add.join(), '--on-no-match', 'ignore'];
  if (!bytesPerSecond) flags.push('-o', output);
  const child = spawn(process.execPath, ['--import', REPORT_PEAK, command, 'lookup', input, reference, ...flags], {
    stdio: ['ignore', bytesPerSecond ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  });
  const [[status], summary, peak] = await Promise.all([
    once(child, 'close'),
    text(child.stderr),
    text(child.stdio[3]),
    bytesPerSecond && pipeline(throttle(child.stdout, bytesPerSecond), createWriteStream(output)),
  ]);
  if (status !== 0) throw new Error(summary);
  return { peakBytes: Number(peak) };
}
