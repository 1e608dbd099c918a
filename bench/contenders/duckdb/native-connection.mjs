import { DuckDBInstance } from '@duckdb/node-api';
import { NO_DOWNLOADS } from './sql.mjs';

export const connection = await (await DuckDBInstance.create()).connect();
await connection.run(NO_DOWNLOADS);
