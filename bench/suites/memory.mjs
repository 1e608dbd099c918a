import { connection } from '../contenders/duckdb/native-connection.mjs';
import { readCsv } from '../contenders/duckdb/sql.mjs';
import { generate } from '../data/generate.mjs';
import { orders } from '../data/orders.mjs';
import { megabytes, verdict } from '../harness/print-race.mjs';
import { race } from '../harness/race.mjs';
import { printTable, whole } from '../harness/table.mjs';

const MOST_RESIDENT_BYTES = 150e6;
const MOST_OVERHEAD_BYTES = 48;
/** With a size just past a power of two, where a hash table is at its emptiest. */
const REFERENCE_SIZES = [10_000, 2 ** 19 + 1, 1_000_000];

async function gigabyte(settings) {
  const commands = [
    { name: 'to-file', module: 'rowmatch-command' },
    { name: 'to-slow-reader', module: 'rowmatch-command', options: { bytesPerSecond: 50e6 } },
  ];
  const title = '1 GB through the command line, start-up included; the slow reader takes 50 MB a second';
  const contenders = [...commands, { name: 'duckdb-native' }];
  const outcome = await race({ title, workload: orders({ rows: 20_000_000 }), contenders }, { ...settings, repeat: 1 });
  for (const { name, peakBytes } of outcome.results) {
    if (!peakBytes || !commands.some((command) => command.name === name)) continue;
    console.log(`  ${name} under ${megabytes(MOST_RESIDENT_BYTES)} MB: ${verdict(peakBytes < MOST_RESIDENT_BYTES)}`);
  }
  return outcome;
}

async function overheadOf(referenceRows) {
  const { run } = await import('../contenders/rowmatch.mjs');
  const { full } = await generate(orders({ rows: 1000, referenceRows }));
  const { report } = await run({ ...full, output: new WritableStream() });
  const [{ reference, on, add }] = full.lookups;
  const sql = `SELECT sum(strlen(concat(${[...on, ...add]}))) FROM ${readCsv(reference)}`;
  const dataBytes = Number((await connection.runAndReadAll(sql)).value(0, 0));
  const [{ cacheBytes }] = report.lookups;
  return { referenceRows, cacheBytes, dataBytes, overhead: (cacheBytes - dataBytes) / referenceRows };
}

export default async function memory(settings) {
  const stream = await gigabyte(settings);
  const caches = [];
  for (const size of REFERENCE_SIZES) caches.push(await overheadOf(size));
  printTable('The full cache, in bytes', [
    ['reference rows', 'cache', 'keys and values', 'beyond those, a row', 'target'],
    ...caches.map(({ referenceRows, cacheBytes, dataBytes, overhead }) => [
      ...[referenceRows, cacheBytes, dataBytes].map(whole),
      overhead.toFixed(1),
      `at most ${MOST_OVERHEAD_BYTES}: ${verdict(overhead <= MOST_OVERHEAD_BYTES)}`,
    ]),
  ]);
  return { stream, caches };
}
