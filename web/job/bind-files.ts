// Puts the user's files in the place of a job's paths, as rowmatch/node does with a file system.
import type { FileOptions, Job, LookupOptions, Reference } from 'rowmatch';
import { type Fallback, keysOf, type Params } from './options.ts';
import { pathOf } from './paths.ts';

/** A job with `data` for every file that it reads. Its outputs are still paths. */
export type BoundJob = Job;

export interface Surroundings {
  files: ReadonlyMap<string, File>;
  params?: Params;
}

/** Stands for a cache file at a URL that the user typed. A URL that only a job file names is never fetched. */
export class RemoteFile extends File {
  override readonly size: number;

  constructor(url: string, size: number) {
    super([], url);
    this.size = size;
  }
}

function fileAt(path: string, { files }: Surroundings): File {
  const file = files.get(path);
  if (!file) throw new Error(`The job reads ${path}. Choose that file under Files.`);
  return file;
}

function bindFile<T extends FileOptions>(options: T, around: Surroundings): T {
  const path = pathOf(options);
  if (options.files) {
    const files = options.files.map((each) => bindFile(typeof each === 'string' ? { file: each } : each, around));
    return { ...options, files };
  }
  return path === undefined ? options : { ...options, file: undefined, url: undefined, data: fileAt(path, around) };
}

async function bindSql<T extends Reference['sql']>(sql: T, around: Surroundings): Promise<T | string> {
  return typeof sql === 'object' ? fileAt(sql.file, around).text() : sql;
}

export async function bindReference(reference: Reference, around: Surroundings): Promise<Reference> {
  const { cacheFile, database, sql, tables, params } = reference;
  if (database)
    throw new Error('A browser cannot reach a database. Run this job with the command line, or choose a file.');
  if (cacheFile) {
    const { data } = bindFile(reference, around);
    return { cacheFile: data instanceof RemoteFile ? { url: data.name } : { data } };
  }
  if (!sql) return bindFile(reference, around);
  return {
    ...reference,
    sql: await bindSql(sql, around),
    tables: Object.fromEntries(Object.entries(tables ?? {}).map(([name, file]) => [name, bindFile(file, around)])),
    params: { ...around.params, ...params },
  };
}

/** Before any run has counted keys, the hot level is given a file of counts with no rows. */
function bindOnlyKeys({ onlyKeys }: Fallback, keyCount: number, { files }: Surroundings): Fallback['onlyKeys'] {
  if (!onlyKeys?.file) return onlyKeys;
  return { top: onlyKeys.top, data: files.get(onlyKeys.file) ?? `${'key,'.repeat(keyCount)}count,matched\n` };
}

async function bindLevel<T extends Fallback>(level: T, around: Surroundings, parentKeyCount = 0): Promise<T> {
  const { reference, fuzzy, keyQuery, fallback } = level;
  const keyCount = level.on ? keysOf(level).length : parentKeyCount;
  return {
    ...level,
    reference: reference && (await bindReference(reference, around)),
    fuzzy: fuzzy && { ...fuzzy, decisions: fuzzy.decisions && bindFile(fuzzy.decisions, around) },
    onlyKeys: bindOnlyKeys(level, keyCount, around),
    keyQuery: keyQuery && { ...keyQuery, sql: await bindSql(keyQuery.sql, around) },
    fallback: fallback && (await bindLevel(fallback, around, keyCount)),
  };
}

export async function bindFiles(job: Job, files: Surroundings['files']): Promise<BoundJob> {
  const around = { files, params: job.params };
  const lookups: LookupOptions[] = await Promise.all(job.lookups.map((lookup) => bindLevel(lookup, around)));
  return { ...job, input: bindFile(job.input, around), lookups };
}
