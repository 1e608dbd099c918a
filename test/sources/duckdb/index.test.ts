// BOOTSTRAP in src/sources/duckdb/index.ts mends DuckDB's worker script from outside, so it depends on how that script
// is written. When one of these fails after an upgrade, see whether the mend is still needed, and still works.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';

const { resolve } = createRequire(import.meta.url);
const script = readFileSync(resolve('@duckdb/duckdb-wasm/dist/duckdb-node-eh.worker.cjs'), 'utf8');

test.each([
  ['opens every file for writing', /openSync\(\w+\.dataUrl,[\w.]+O_CREAT\|[\w.]+O_RDWR/],
  ['takes a file that may be missing to be so', /if\(\w+&128\)return 0;\w+=[\w.]+openSync/],
  ['lets its file functions be replaced', /globalThis\.DUCKDB_RUNTIME=\{\}/],
  ['logs every SQL error', /console\.log\(\w+\),this\.failWith/],
  [
    'downloads extensions itself only if there is no XMLHttpRequest',
    /XMLHttpRequest>"u"\)\{.{0,200}duckdb\/extensions/,
  ],
])("DuckDB's script still %s", (_, pattern) => {
  expect(pattern.test(script)).toBe(true);
});
