// Creates, runs and closes lookups, and prints what is held after the first tenth and at the end.
import { setTimeout } from 'node:timers/promises';
import { createLookup } from 'rowmatch/node';

const { cycles, cache, file, output } = JSON.parse(process.argv[2]);
// One signal outlives them all, as a server's would.
const { signal } = new AbortController();

async function heldAfter(count) {
  for (let cycle = 0; cycle < count; cycle++) {
    const lookup = await createLookup({ reference: { file }, on: ['sku'], compare: 'ci', cache }, { signal });
    await lookup.run({ file }, { output: { match: output }, signal });
    await lookup.close();
  }
  for (let pass = 0; pass < 3; pass++) await setTimeout(20, globalThis.gc());
  const { heapUsed, external } = process.memoryUsage();
  return {
    bytes: heapUsed + external,
    resources: process.getActiveResourcesInfo(),
    workers: process.report.getReport().workers.length,
  };
}

process.report.excludeNetwork = true;
console.log(JSON.stringify([await heldAfter(Math.ceil(cycles / 10)), await heldAfter(cycles)]));
