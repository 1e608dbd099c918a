import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** A DuckDB-wasm as a caller would have one, with the blocking interface. */
export async function connect() {
  const duckdb = require('@duckdb/duckdb-wasm/blocking');
  const bundle = { mainModule: require.resolve('@duckdb/duckdb-wasm/dist/duckdb-eh.wasm') };
  const database = await duckdb.createDuckDB({ mvp: bundle, eh: bundle }, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  await database.instantiate();
  database.open({ useDirectIO: true });
  const connection = database.connect();
  connection.query('SET autoinstall_known_extensions = false; SET autoload_known_extensions = false');
  return connection;
}
