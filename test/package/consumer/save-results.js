import { readFileSync, writeFileSync } from 'node:fs';
import { argv } from 'node:process';
import { duckdb } from 'rowmatch/duckdb';
import { runCases } from './run-cases.js';

writeFileSync(argv[2], await runCases(JSON.parse(readFileSync('cases.json', 'utf8')), duckdb));
