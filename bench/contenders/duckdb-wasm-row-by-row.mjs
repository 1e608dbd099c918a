import { readCsv } from './duckdb/sql.mjs';
import { connection } from './duckdb/wasm-connection.mjs';

const SAMPLE_ROWS = 5000;

/** One prepared, indexed query for each row. It times the load and a sample; reading and writing rows are left out. */
export function run({ input, lookups: [{ reference, on, add }] }, { rows }) {
  const sample = connection.query(`SELECT ${on[0]} FROM ${readCsv(input)} LIMIT ${SAMPLE_ROWS}`);
  const keys = [...sample.getChildAt(0)];

  const start = performance.now();
  connection.query(`CREATE OR REPLACE TABLE reference AS SELECT ${[...on, ...add]} FROM ${readCsv(reference)}`);
  connection.query(`CREATE INDEX by_key ON reference (${on[0]})`);
  const statement = connection.prepare(`SELECT ${add} FROM reference WHERE ${on[0]} = ?`);
  const loaded = performance.now();
  const matched = keys.filter((key) => statement.query(key).numRows > 0).length;
  const queryMs = (performance.now() - loaded) / keys.length;
  statement.close();

  const note = `projected from ${keys.length} queries of ${Math.round(1000 * queryMs)} µs, of which ${matched} matched`;
  return { ms: loaded - start + rows * queryMs, note };
}
