// The one list of the paths that a job reads and writes, from which the guard decides what may be written.
import type { FallbackOptions, FileOptions, FormatName, Job, LookupOptions, Reference } from './schema.ts';
import { databaseKind } from './source.ts';

type ReadRole = 'input' | 'reference' | 'SQL file' | 'job file' | 'list of keys' | 'decisions';
type WrittenRole =
  | 'match output'
  | 'no-match output'
  | 'error output'
  | 'key counts'
  | 'unused rows'
  | 'findings'
  | 'cache file'
  | 'SQL for D1'
  | 'report';

export interface JobFile {
  path: string;
  /** As messages name it. */
  role: ReadRole | WrittenRole;
  isWritten: boolean;
  /** It is an entry of `files`, and may be a glob. */
  isListed?: boolean;
  /** What is written: `by name` where the name chooses the format, `stated` where the job does. */
  content?: FormatName | 'rmc' | 'sql' | 'by name' | 'stated';
}

/** Streams, data and whatever else is not a path give nothing. */
export function read(role: ReadRole, path: unknown): JobFile[] {
  return typeof path === 'string' ? [{ path, role, isWritten: false }] : [];
}

export function written(role: WrittenRole, path: unknown, content: JobFile['content']): JobFile[] {
  return typeof path === 'string' ? [{ path, role, isWritten: true, content }] : [];
}

function readAsTable(role: ReadRole, { file, files = [] }: FileOptions = {}): JobFile[] {
  // The guard may come before the check of the job.
  const listed = [files].flat().flatMap((entry) => read(role, typeof entry === 'object' ? entry?.file : entry));
  return [...read(role, file), ...listed.map((entry) => ({ ...entry, isListed: true }))];
}

const readAsSql = (sql: Reference['sql']): JobFile[] => read('SQL file', typeof sql === 'object' && sql.file);

export function readByReference(reference: Reference): JobFile[] {
  const { cacheFile, database, tables = {}, sql } = reference;
  const isFile = typeof database === 'string' && databaseKind(database) === 'duckdb';
  const paths = [cacheFile, ...(isFile ? [database, `${database}.wal`] : [])];
  return [
    ...[reference, ...Object.values(tables)].flatMap((table) => readAsTable('reference', table)),
    ...paths.flatMap((path) => read('reference', path)),
    ...readAsSql(sql),
  ];
}

/** With its fallbacks. */
export function readByLookup({ reference, fuzzy, onlyKeys, keyQuery, fallback }: FallbackOptions): JobFile[] {
  return [
    ...readByReference(reference ?? {}),
    ...read('list of keys', onlyKeys?.file),
    ...read('decisions', fuzzy?.decisions?.file),
    ...readAsSql(keyQuery?.sql),
    ...(fallback ? readByLookup(fallback) : []),
  ];
}

export function readByJob({ input, lookups }: Job): JobFile[] {
  return [...readAsTable('input', input ?? {}), ...lookups.flatMap(readByLookup)];
}

export function filesOfRun(job: Job): JobFile[] {
  const { match, noMatch, error, format } = job.output ?? {};
  const content = format ? 'stated' : 'by name';
  return [
    ...readByJob(job),
    ...written('match output', match, content),
    ...written('no-match output', noMatch, content),
    ...written('error output', error, content),
    ...job.lookups.flatMap(({ keyCounts }) => written('key counts', keyCounts, 'csv')),
    ...job.lookups.flatMap(({ unused }) => written('unused rows', unused, content)),
  ];
}

export function filesOfComparison(job: Job, findings: unknown): JobFile[] {
  return [...readByJob(job), ...written('findings', findings, 'csv')];
}

export function filesOfCacheBuild(lookup: LookupOptions, destination: unknown): JobFile[] {
  return [...readByLookup(lookup), ...written('cache file', destination, 'rmc')];
}
