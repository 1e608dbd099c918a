/**
 * Each file in suites/ is a suite. Its default export takes `{ only, repeat }`, prints its tables and returns what
 * `--json` saves. A suite that exports `onRequest = true` runs only when it is named.
 */
import { readdir, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { DATA_FOLDER } from './data/generate.mjs';

const folder = new URL('suites/', import.meta.url);
const known = (await readdir(folder)).filter((file) => file.endsWith('.mjs')).map((file) => basename(file, '.mjs'));

function refuse(problem) {
  console.error(`${problem}
Usage: node bench/main.mjs [SUITE...] [--only CONTENDER,...] [--repeat N] [--json FILE]
Suites: ${known.join(', ')}`);
  process.exit(2);
}

function readArguments() {
  const text = { type: 'string' };
  try {
    return parseArgs({ allowPositionals: true, options: { only: text, repeat: text, json: text } });
  } catch (error) {
    return refuse(error.message);
  }
}

const { values, positionals: named } = readArguments();
const settings = { only: values.only?.split(','), repeat: Number(values.repeat ?? 3) };
if (!Number.isInteger(settings.repeat) || settings.repeat < 1) refuse('--repeat takes a whole number from 1.');
for (const name of named) if (!known.includes(name)) refuse(`There is no suite "${name}".`);

const machine = `Node ${process.version}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`;
console.log(`${machine}\nGenerated data is kept in ${DATA_FOLDER}`);

const suites = {};
for (const name of named.length > 0 ? named : new Set(['standard', ...known])) {
  try {
    const suite = await import(new URL(`${name}.mjs`, folder));
    if (suite.onRequest && named.length === 0) continue;
    console.log(`\n== ${name} ==`);
    suites[name] = await suite.default(settings);
  } catch (error) {
    console.error(`\nThe suite ${name} FAILED. Has "npm run build" been run?`, error);
    process.exitCode = 1;
  }
  if (values.json) await writeFile(values.json, `${JSON.stringify({ machine, suites }, null, 2)}\n`);
}
