// Each file of a list may have an encoding, a sheet, a header line and a delimiter of its own.
import type { FileOptions } from 'rowmatch';
import { statedIn } from './options.ts';
import { fileNameOf, pathsOf } from './paths.ts';

const OWN_OPTIONS = ['encoding', 'sheet', 'skipLines', 'delimiter'] as const;

export type OwnReading = Pick<FileOptions, (typeof OWN_OPTIONS)[number]>;
type Entry = NonNullable<FileOptions['files']>[number];

const inFull = (entry: Entry): Exclude<Entry, string> => (typeof entry === 'string' ? { file: entry } : entry);

/** One file of a list, as it would be read alone. */
export function listedFile({ files = [], fileColumn, ...shared }: FileOptions, at: number): FileOptions {
  return { ...shared, ...inFull(files[at]) };
}

function entryWith(entry: Entry, reading: OwnReading): Entry {
  const changed = { ...inFull(entry), ...reading };
  // An option that is there, even as undefined, would hide that of the list.
  const stated = Object.fromEntries(Object.entries(changed).filter(([, value]) => value !== undefined));
  return changed.file && statedIn(changed).length === 1 ? changed.file : stated;
}

export function withOwnReading(options: FileOptions, at: number, reading: OwnReading): FileOptions {
  const { files = [] } = options;
  return { ...options, files: files.with(at, entryWith(files[at], reading)) };
}

/** What is chosen for every file takes the place of their own. */
export function withSharedReading(options: FileOptions, changed: FileOptions): FileOptions {
  const shared = OWN_OPTIONS.filter((name) => name in changed);
  const cleared = Object.fromEntries(shared.map((name) => [name, undefined]));
  const files = options.files?.map((entry) => entryWith(entry, cleared));
  return { ...options, ...changed, ...(files && { files }) };
}

/** The place in the list of the one file that an error names, or -1. */
export function placeOfFile(options: FileOptions, name: string | undefined): number {
  const names = pathsOf(options).map((path) => fileNameOf(path));
  return name !== undefined && names.indexOf(name) === names.lastIndexOf(name) ? names.indexOf(name) : -1;
}
