// What a format outside the core implements. It gives rows or batches, and takes rows or match lists.

import { advice, passPlugin } from '../base/advice.ts';
import { invalidJob, type Origin } from '../base/errors.ts';
import type { Warning } from '../base/report.ts';
import type { Cell, Column, Rows } from '../base/rows.ts';
import type { ByteSource, Files, Inflater } from '../io/byte-source.ts';
import type { FormatName } from '../job/schema.ts';
import { JSON_BOOLEAN, JSON_NESTED, JSON_NUMBER, JSON_STRING } from '../kernel/generated.ts';
import type { TextVector, VectorBuilder } from '../kernel/vectors.ts';
import type { WriteRequest, Writer } from './writer.ts';

export interface FormatColumn extends Column {
  /** The cells are JSON's own text: numbers if the type is decimal, and otherwise objects and arrays. */
  isJson?: boolean;
  /** Its name is a dotted path into another column, which holds its value too. */
  isPath?: boolean;
  /** A reader's own note on the column. The core hands it to the writer, so that a format can keep its exact types. */
  native?: unknown;
  /** @deprecated It has no effect, and stays so that plugins which name it still compile. */
  role?: 'record' | 'member';
}

export interface ReadRequest {
  origin: Origin;
  sheet?: string | number;
  /** The column names that the job mentions. In JSON they may be dotted paths. */
  named: string[];
  /** Whether a column will be used. A reader may leave the cells of the others NULL. */
  isNeeded(name: string): boolean;
  /** The format that the rows will be written in; absent for a reference. */
  output?: FormatName;
  /** For a grid with no fixed header: give its first 100 rows, get the names and the index of the first row of data. */
  findHeader(firstRows: Cell[][]): { names: string[]; firstRow: number };
}

/** The values of a dictionary, in their order. Value `i` is the bytes from `offsets[i] + prefix` to the next offset. */
export interface Categories {
  view: DataView;
  offsets: Uint32Array;
  prefix: number;
}

/** Some rows of a table, in whatever form their format has them. Only the columns asked for ever become text. */
export interface Batch {
  length: number;
  /** The line of the first row. Later rows count on from it, unless `lines` is given. */
  firstLine: number;
  lines?: number[];
  /**
   * The rows from `start` to `end` of a column. It is the format's own memory, or `builder` after filling it, which
   * may stop early once it holds `mostBytes`.
   */
  text(column: number, start: number, end: number, builder: VectorBuilder, mostBytes: number): TextVector;
  /** For a column of strings that has a dictionary: its parts. Each is the same object in every batch that shares it. */
  categories?(column: number): Categories[];
  /** The rows that have more cells than there are columns. */
  surplus?: Map<number, Cell[]>;
  /** For a writer of the same format, which can then copy a column without converting it. */
  native?: unknown;
}

export interface FormatTable {
  columns: FormatColumn[];
  /** Whether column types are a schema that keys must follow, and not only the way to write the values. */
  hasSchema?: boolean;
  /** The names of a workbook's visible sheets. */
  sheets?: string[];
  /** For a writer of the same format, which finds it on its input. */
  native?: unknown;
  /** What the reader had to warn of. Asked once the rows are read. */
  warnings?(): Warning[];
}

export interface FormatBatches extends FormatTable {
  batches: AsyncIterable<Batch> | Iterable<Batch>;
}

export interface FormatRows extends FormatTable, Rows<FormatColumn> {
  /** The line (or row number) of the first row; 1 by default. Later rows count on from it, unless `lines` is given. */
  firstLine?: number;
  /** Where rows do not follow one to a line: the lines of the rows in the batch that was yielded last. */
  lines?(): number[];
  /** A grid is read like delimited text: a blank row is not a row, and an empty cell is NULL unless `nullText` is set. */
  isGrid?: boolean;
}

export interface RowWriter {
  write(rows: Cell[][]): Promise<void>;
  end(): Promise<void>;
}

/** A format that is read and written a row at a time. */
export interface Format {
  name: FormatName;
  /** The chunks are the reader's to keep. Ending the iteration of the batches early must end that of `bytes` too. */
  read(bytes: AsyncIterable<Uint8Array>, request: ReadRequest): Promise<FormatRows>;
  write(columns: FormatColumn[], write: (bytes: Uint8Array) => Promise<void>, options: { header: boolean }): RowWriter;
}

/** A format that keeps its own columns. Only keys become text on the way in, and only what is added on the way out. */
export interface BatchFormat {
  name: FormatName;
  readBatches(source: ByteSource, request: Omit<ReadRequest, 'sheet' | 'findHeader'>): Promise<FormatBatches>;
  writeBatches(request: WriteRequest): Promise<Writer>;
}

/** The part of a plugin that concerns files. */
export interface FilePlugin {
  files?: Files;
  /** Takes the place of the core's, where the runtime has a faster one. */
  inflate?: Inflater;
  format?: Format | BatchFormat;
}

/** A format whose libraries are fetched when it is first read, and again when it is first written. */
export function lazyFormat(
  name: FormatName,
  loadReader: () => Promise<Format['read']>,
  loadWriter: () => Promise<Format['write']>,
): FilePlugin {
  const format: Format = {
    name,
    read: async (bytes, request) => (await loadReader())(bytes, request),
    write(...parameters) {
      let writer: Promise<ReturnType<Format['write']>> | undefined;
      const loaded = (): NonNullable<typeof writer> => (writer ??= loadWriter().then((write) => write(...parameters)));
      return { write: async (rows) => (await loaded()).write(rows), end: async () => (await loaded()).end() };
    },
  };
  return { format };
}

const BY_EXTENSION = new Map<string, FormatName>([
  ...['csv', 'tsv', 'txt'].map((extension): [string, FormatName] => [extension, 'csv']),
  ...['arrow', 'arrows', 'feather'].map((extension): [string, FormatName] => [extension, 'arrow']),
  ['json', 'json'],
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['xlsx', 'xlsx'],
  ['xlsm', 'xlsx'],
  ['parquet', 'parquet'],
]);

/** Formats that are never written under their own name. An .xlsm is read, but what is written is no macro workbook. */
const NOT_WRITTEN =
  /^(?:xl[st][bm]?|ods|numbers|duckdb|ddb|db|sqlite3?|mdb|accdb|dbf|avro|orc|sav|dta|sas7bdat|xml|html?|pdf|docx?|zip|7z|tar|tgz|bz2|xz|zst|rmc|sql)$/;

function extensionOf(path: unknown): string {
  return (typeof path === 'string' && /\.(\w+?)(?:\.gz)?$/i.exec(path)?.[1].toLowerCase()) || '';
}

export function formatOfPath(path: unknown): FormatName | undefined {
  return BY_EXTENSION.get(extensionOf(path));
}

/** What someone who sees this name expects the file to hold. Any text suits a .txt. */
export function promisedFormat(path: string): string | undefined {
  const extension = extensionOf(path);
  if (extension === 'txt') return undefined;
  return NOT_WRITTEN.test(extension) ? extension : BY_EXTENSION.get(extension);
}

export const isJson = (format: FormatName): boolean => format === 'json' || format === 'jsonl';

/** The kind of JSON value that a column holds, and that so needs no mark. */
export function jsonKindOf({ type, isJson }: FormatColumn): number {
  if (type === 'integer' || type === 'decimal' || type === 'float') return JSON_NUMBER;
  if (type === 'boolean') return JSON_BOOLEAN;
  return isJson ? JSON_NESTED : JSON_STRING;
}

export function findFormat(name: FormatName, use: FilePlugin[]): Format | BatchFormat {
  const format = use.find((plugin) => plugin.format?.name === name)?.format;
  if (format) return format;
  throw invalidJob(
    advice`The format ${name} is not loaded. Import ${name} from rowmatch/${name}, and ${passPlugin(name)}.`,
  );
}
