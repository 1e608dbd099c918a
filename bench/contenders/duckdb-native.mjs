import { connection } from './duckdb/native-connection.mjs';
import { lookupSql } from './duckdb/sql.mjs';

export async function run(task) {
  await connection.run(lookupSql(task));
}
