// Which files a job's `files` stands for, and what their paths say of their rows.
import { invalidJob, nameOf, wrapError } from '../base/errors.ts';
import { filesOf, requireFiles } from '../io/files.ts';
import { FORMATS } from '../job/formats.ts';
import type { FileOptions } from '../job/schema.ts';
import { fileNameOf, formatOfFile } from './file-names.ts';
import type { TableRequest } from './format.ts';

export interface ListedFile {
  options: FileOptions;
  /** False for a stream or a pipe. */
  canReopen: boolean;
}

const PARTITION = /^([^=]+)=(.*)$/s;
/** How Hive, Spark and Arrow name the folder of NULL. */
const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

/** An option that is undefined must not hide the list's. */
const stated = (options: FileOptions): FileOptions =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

async function expand(entry: FileOptions, { use, origin }: TableRequest): Promise<FileOptions[]> {
  const { file } = entry;
  if (file === undefined) return [entry];
  const details = { ...origin, file };
  const paths = await requireFiles(filesOf(use), file)
    .list?.(file)
    .catch((cause) => {
      throw wrapError(cause, 'io_failed', `Cannot read ${nameOf(details)}`, details);
    });
  return (paths ?? [file]).map((path) => ({ ...entry, file: path }));
}

/** The identity is the same for every name of one file. */
async function identify(
  { file, url, data }: FileOptions,
  { use }: TableRequest,
): Promise<{ identity: unknown; canReopen: boolean }> {
  if (url !== undefined)
    return { identity: URL.canParse(url) ? new URL(url).href.split('#')[0] : url, canReopen: true };
  if (file === undefined) {
    // Two equal strings are two files with the same content.
    const identity = typeof data === 'string' ? Symbol() : data;
    return { identity, canReopen: !(data instanceof ReadableStream || data instanceof Response) };
  }
  const files = filesOf(use);
  const identity = files?.identify ? await files.identify(file) : file;
  return { identity: identity ?? file, canReopen: identity !== undefined };
}

/** Globs are expanded. A file that comes again keeps its first place and name, and takes the later entry's options. */
export async function listFiles(
  { files, fileColumn, ...shared }: FileOptions,
  request: TableRequest,
): Promise<ListedFile[]> {
  if (!files) return [{ options: shared, canReopen: false }];
  const { origin } = request;
  if ([shared.file, shared.url, shared.data].some((place) => place !== undefined)) {
    throw invalidJob(`Give exactly one of file, files, url and data for ${nameOf(origin)}.`, origin);
  }
  const listed: ListedFile[] = [];
  const named = new Map<unknown, ListedFile[]>();
  for (const entry of files) {
    for (const own of await expand(typeof entry === 'string' ? { file: entry } : stated(entry), request)) {
      const { identity, canReopen } = await identify(own, request);
      const file = { options: { ...shared, ...own }, canReopen };
      const sheets = named.get(identity) ?? [];
      const earlier = sheets.find(({ options }) => options.sheet === file.options.sheet);
      if (earlier) earlier.options = { ...earlier.options, ...own, file: earlier.options.file };
      else {
        named.set(identity, [...sheets, file]);
        listed.push(file);
      }
    }
  }
  return listed;
}

/** What `fileColumn` says of each file: its name, and if names repeat, the folders below the one that all share. */
export function labelsOf(files: FileOptions[]): (string | null)[] {
  const paths = files.map((file) => fileNameOf(file)?.split(/[/\\]/));
  const known = paths.filter((path) => path !== undefined);
  const hasRepeats = new Set(known.map((path) => path.at(-1))).size < known.length;
  const isShared = (depth: number): boolean =>
    known.every((path) => depth < path.length - 1 && path[depth] === known[0][depth]);
  let shared = 0;
  while (hasRepeats && isShared(shared)) shared++;
  return paths.map((path) => path?.slice(hasRepeats ? shared : -1).join('/') ?? null);
}

/** Writers escape a slash and other marks as in a URL. A percent sign that escapes nothing is itself. */
function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The values that a partitioned set keeps in the `name=value` folders right above a file, and not in the file. */
export function partitionOf(file: FileOptions): Map<string, string | null> {
  const { isColumnar } = FORMATS[formatOfFile(file)];
  const folders = isColumnar ? (fileNameOf(file)?.split(/[/\\]/).slice(0, -1) ?? []) : [];
  const parts = folders.map((folder) => PARTITION.exec(folder));
  const nearest = parts.slice(parts.lastIndexOf(null) + 1) as RegExpExecArray[];
  return new Map(
    nearest.map(([, name, value]) => [unescaped(name), value === NULL_PARTITION ? null : unescaped(value)]),
  );
}
