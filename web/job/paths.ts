// The page keeps a job as the command line reads it, with paths. Each path stands for a file that the user has given.
import type { FileOptions, Job, Reference } from 'rowmatch';
import { levelsOf, type Params } from './options.ts';

export const isCacheFileName = (name: string): boolean => /\.rmc$/i.test(name);

/** A job file cannot make the page fetch anything, so the user gives the file for a `url` too. */
export function pathsOf({ file, url, files, cacheFile }: Reference): string[] {
  const places = files ?? [file ?? url ?? cacheFile];
  return places.flatMap((each) => (typeof each === 'object' ? pathsOf(each as Reference) : (each ?? [])));
}

/** Of several files, the first. */
export const pathOf = (options: Reference): string | undefined => pathsOf(options)[0];

/** The name that outputs are named after. */
export function inputNameOf({ input, params }: Job): string {
  return pathsOf(input).length > 1 ? 'combined.csv' : fileNameOf(pathOf(input) ?? 'rows', params);
}

/** The name that the file at a path has on the user's disk. */
export function fileNameOf(path: string, params: Params = {}): string {
  const filled = path.replace(/\$\{([^}]*)\}/g, (whole, name) => String(params[name] ?? whole));
  return (/^https?:/i.test(filled) ? filled.replace(/[?#].*/s, '') : filled).replace(/^.*[\\/]/s, '');
}

/** The file behind a reference: itself, or the first table of its query. */
export function mainFileOf(reference: Reference): Reference {
  return Object.values(reference.tables ?? {})[0] ?? reference;
}

export function withMainFile(reference: Reference, file: FileOptions | Reference): Reference {
  const [table] = Object.keys(reference.tables ?? {});
  if (table === undefined || 'cacheFile' in file) return file;
  return { ...reference, tables: { ...reference.tables, [table]: file } };
}

/** All that a run must read. A file of key counts may be missing, so it is not among them. */
export function pathsReadBy({ input, lookups }: Job): string[] {
  const paths = lookups
    .flatMap(levelsOf)
    .flatMap(({ reference = {}, fuzzy, keyQuery }) => [
      ...[reference, fuzzy?.decisions ?? {}, ...Object.values(reference.tables ?? {})].flatMap(pathsOf),
      ...[reference.sql, keyQuery?.sql].map((sql) => (typeof sql === 'object' ? sql.file : undefined)),
    ]);
  return [...new Set([...pathsOf(input), ...paths])].filter((path) => path !== undefined);
}

export function keyCountsReadBy({ lookups }: Job): string[] {
  return [...new Set(lookups.flatMap(levelsOf).flatMap(({ onlyKeys }) => onlyKeys?.file ?? []))];
}
