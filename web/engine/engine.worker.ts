// DuckDB and the libraries of each format are fetched when a job first needs them.
import { duckdb } from 'rowmatch/duckdb';
import { exposeRowmatch } from 'rowmatch/worker';
import { formatPlugins } from '../../dist/formats/plugins.js';

exposeRowmatch({ use: [duckdb(), ...formatPlugins()] });
