import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createLookup } from '../../dist/adapters/node/index.bundle.js';
import { megabytes, verdict } from '../harness/print-race.mjs';

export const onRequest = true;

const ROWS = 3_000_000;
const KEYS = 100;
const MOST_BUILD_BYTES = 250e6;
const MOST_MOVED_BYTES = 4e6;
const BUILDER = join(import.meta.dirname, '../contenders/rowmatch/build-paged.mjs');

export default async function paged() {
  const cacheFile = join(tmpdir(), `rowmatch-paged-${process.pid}.rmc`);
  try {
    const built = JSON.parse((await promisify(execFile)(process.execPath, [BUILDER, ROWS, cacheFile])).stdout);
    const skus = Array.from({ length: KEYS }, (_, at) => `K${String((at * ROWS) / KEYS).padStart(9, '0')}`);
    const lookup = await createLookup({ reference: { cacheFile }, on: ['sku'], cache: 'none' });
    const report = await lookup.run({ data: `sku\n${skus.join('\n')}` }, { output: { match: new WritableStream() } });
    await lookup.close();
    const [{ reads, bytesRead }] = report.lookups;
    const movedBytes = built.headBytes + bytesRead;
    const { fileBytes, seconds, peakBytes } = built;
    console.log(`A file of ${megabytes(fileBytes)} MB, built in ${seconds.toFixed(1)} s`);
    console.log(`  peak memory ${megabytes(peakBytes)} MB: ${verdict(peakBytes < MOST_BUILD_BYTES)}`);
    console.log(
      `  ${KEYS} keys, ${reads} reads, ${movedBytes} bytes with the head: ${verdict(movedBytes < MOST_MOVED_BYTES)}`,
    );
    return { ...built, reads, movedBytes };
  } finally {
    await rm(cacheFile, { force: true });
  }
}
