// DuckDB and the libraries of each format are fetched when a job first needs them.
import { arrow } from 'rowmatch/arrow';
import { duckdb } from 'rowmatch/duckdb';
import { parquet } from 'rowmatch/parquet';
import { exposeRowmatch } from 'rowmatch/worker';
import { xlsx } from 'rowmatch/xlsx';

exposeRowmatch({ use: [duckdb(), xlsx(), parquet(), arrow()] });
