// Makes a job ready for the core: parameters filled in, paths made relative to the job file, and what the job takes
// from the environment or from SQL files fetched.

import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { advice, option } from '../../base/advice.ts';
import { invalidJob, messageOf } from '../../base/errors.ts';
import { isAddress, redactAddress } from '../../base/secrets.ts';
import { didYouMean, quote } from '../../base/wording.ts';
import { OUTPUT_NAMES } from '../../exec/outputs.ts';
import { checkedPath } from '../../job/address.ts';
import {
  type FallbackOptions,
  type FileOptions,
  type Job,
  jobSchema,
  type LookupOptions,
  type Reference,
} from '../../job/schema.ts';
import { validate } from '../../job/validate.ts';
import { refuseFolder, STANDARD_STREAM } from './paths.ts';

export type Params = NonNullable<Job['params']>;

export interface Surroundings {
  folder: string;
  params: Params;
  /** The caller's parameters, which win over any in the job. */
  overrides: Params;
}

export const HERE: Surroundings = { folder: '.', params: {}, overrides: {} };

function readText(path: string): string {
  try {
    refuseFolder(statSync(path, { throwIfNoEntry: false }));
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (cause) {
    throw invalidJob(`Cannot read ${path} as UTF-8 text: ${messageOf(cause)}`, { file: path, cause });
  }
}

function fill(text: string, { params }: Surroundings, escapeValue: (value: string) => string = String): string {
  return text.replace(/\$\{([^}]*)\}/g, (_, name: string) => {
    if (Object.hasOwn(params, name) && params[name] !== null) return escapeValue(String(params[name]));
    const cure =
      didYouMean(name, Object.keys(params)) || advice` Put it in ${option('params')}, or pass --param ${name}=VALUE.`;
    throw invalidJob(advice`${quote(text)} needs the parameter ${quote(name)}, which has no value.${cure}`);
  });
}

/** Anything but a path is left as it is. */
function pathOf<T>(value: T, around: Surroundings): T {
  if (typeof value !== 'string' || value === STANDARD_STREAM) return value;
  const path = checkedPath(fill(value, around));
  const joined = isAbsolute(path) ? path : join(around.folder, path);
  // Joining drops the ./ that marks an odd name as a file's.
  return (isAddress(joined) ? `./${joined}` : joined) as T;
}

function resolveListed(entry: NonNullable<FileOptions['files']>[number], around: Surroundings): typeof entry {
  return typeof entry === 'string' ? pathOf(entry, around) : resolveFile(entry, around);
}

function resolveFile<T extends FileOptions>(file: T, around: Surroundings): T {
  return {
    ...file,
    file: pathOf(file.file, around),
    ...(file.files && { files: file.files.map((entry) => resolveListed(entry, around)) }),
    ...(file.url && { url: fill(file.url, around, encodeURIComponent) }),
  };
}

function resolveSql<T extends Reference['sql']>(sql: T, around: Surroundings): T {
  return typeof sql === 'object' ? { ...sql, file: pathOf(sql.file, around) } : sql;
}

function resolveDatabase(database: Reference['database'], around: Surroundings): Reference['database'] {
  if (typeof database === 'string') return isAddress(database) ? database : pathOf(database, around);
  if (typeof database !== 'object' || 'describe' in database) return database;
  const address = process.env[database.env];
  if (!address)
    throw invalidJob(
      `The environment variable ${redactAddress(database.env)}, which should name the database, is not set.`,
    );
  return address;
}

export function resolveReference(reference: Reference, around: Surroundings): Reference {
  const { cacheFile, database, sql, table, tables } = reference;
  return {
    ...resolveFile(reference, around),
    cacheFile: pathOf(cacheFile, around),
    database: resolveDatabase(database, around),
    sql: resolveSql(sql, around),
    table: table && fill(table, around),
    tables:
      tables && Object.fromEntries(Object.entries(tables).map(([name, file]) => [name, resolveFile(file, around)])),
    params: sql || database ? { ...around.params, ...reference.params, ...around.overrides } : reference.params,
  };
}

function resolveLevel<T extends FallbackOptions>(level: T, around: Surroundings): T {
  const { reference, fuzzy, onlyKeys, keyQuery, fallback } = level;
  return {
    ...level,
    reference: reference && resolveReference(reference, around),
    fuzzy: fuzzy && { ...fuzzy, decisions: fuzzy.decisions && resolveFile(fuzzy.decisions, around) },
    onlyKeys: onlyKeys && resolveFile(onlyKeys, around),
    keyQuery: keyQuery && { ...keyQuery, sql: resolveSql(keyQuery.sql, around) },
    fallback: fallback && resolveLevel(fallback, around),
  };
}

export function resolveLookup(lookup: LookupOptions, around: Surroundings): LookupOptions {
  return {
    ...resolveLevel(lookup, around),
    keyCounts: pathOf(lookup.keyCounts, around),
    unused: pathOf(lookup.unused, around),
  };
}

const sqlText = <T extends Reference['sql']>(sql: T): T | string =>
  typeof sql === 'object' ? readText(sql.file) : sql;

export function referenceWithSql(reference: Reference): Reference {
  return { ...reference, sql: sqlText(reference.sql) };
}

/** Puts the text of each SQL file in the place of its path. This comes last, since the guard needs the paths. */
export function withSql<T extends FallbackOptions>(level: T): T {
  const { reference, keyQuery, fallback } = level;
  return {
    ...level,
    reference: reference && referenceWithSql(reference),
    keyQuery: keyQuery && { ...keyQuery, sql: sqlText(keyQuery.sql) },
    fallback: fallback && withSql(fallback),
  };
}

function parseJobFile(path: string): unknown {
  const text = readText(checkedPath(path));
  try {
    return JSON.parse(text);
  } catch (cause) {
    // Some messages quote the text around the fault, where a password may stand.
    const problem = messageOf(cause).replace(/, (?:\.\.\.)?".*/s, '');
    throw invalidJob(`The job file ${path} is not valid JSON: ${problem}.`, { file: path });
  }
}

/** `source` is a job, or the path of a job file. */
export function resolveJob(source: Job | string, overrides: Params = {}): Job {
  const job = validate(jobSchema, typeof source === 'string' ? parseJobFile(source) : source);
  const around = {
    folder: typeof source === 'string' ? dirname(source) : '.',
    params: { ...job.params, ...overrides },
    overrides,
  };
  const destinations = OUTPUT_NAMES.map((name) => [name, pathOf(job.output?.[name], around)]);
  return {
    input: resolveFile(job.input, around),
    lookups: job.lookups.map((lookup) => resolveLookup(lookup, around)),
    output: { ...job.output, ...Object.fromEntries(destinations) },
    onBadRow: job.onBadRow,
  };
}
