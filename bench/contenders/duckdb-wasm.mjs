import { lookupSql } from './duckdb/sql.mjs';
import { connection } from './duckdb/wasm-connection.mjs';

export function run(task) {
  connection.query(lookupSql(task));
}
