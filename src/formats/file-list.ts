// Several files as one table, with one of them open at a time. The kernel's description of each column stays at one
// address, and is overwritten as each file begins, so the pipeline and the writers are made once, and every file is read
// by its own scanner at full speed.
import { throwIfAborted } from '../base/abort.ts';
import { advice, option } from '../base/advice.ts';
import { errorAt, invalidJob, nameOf, type Origin, wrapError } from '../base/errors.ts';
import { type Warning, warningOf } from '../base/report.ts';
import { counted, quote } from '../base/wording.ts';
import { filesOf, requireFiles } from '../io/byte-source.ts';
import { looseName } from '../job/find-column.ts';
import type { FileOptions } from '../job/schema.ts';
import { encodeCell } from '../kernel/cells.ts';
import type { InputSource } from '../kernel/columns.ts';
import { COLUMN, COLUMN_CONSTANT, COLUMN_MEMBER, type ColumnHandle, WINDOW } from '../kernel/generated.ts';
import { type FieldsOf, Scope } from '../kernel/scope.ts';
import type { FormatColumn } from './format.ts';
import { isJson, jsonKindOf } from './format.ts';
import { lineNumbers } from './line-numbers.ts';
import { fileNameOf, formatOfFile, openTable } from './open-table.ts';
import type { OpenTable, Scanner, TableRequest } from './table.ts';
import { keepNullTexts } from './vector-scanner.ts';

type ColumnFields = Partial<FieldsOf<typeof COLUMN>>;

/** The options of each file, with globs expanded. A path that is named twice is read once. */
async function listFiles(
  { files, fileColumn, ...shared }: FileOptions,
  { use, origin }: TableRequest,
): Promise<FileOptions[]> {
  if (!files) return [shared];
  if ([shared.file, shared.url, shared.data].some((place) => place !== undefined)) {
    throw invalidJob(`Give exactly one of file, files, url and data for ${nameOf(origin)}.`, origin);
  }
  const listed = new Map<unknown, FileOptions>();
  for (const entry of files) {
    if (typeof entry !== 'string') {
      listed.set(entry, { ...shared, ...entry });
      continue;
    }
    const details = { ...origin, file: entry };
    const paths = await (requireFiles(filesOf(use), entry).list?.(entry) ?? Promise.resolve([entry])).catch((cause) => {
      throw wrapError(cause, 'io_failed', `Cannot read ${nameOf(details)}`, details);
    });
    for (const file of paths) listed.set(file, { ...shared, file });
  }
  return [...listed.values()];
}

/** For each of `wanted`, the index of the column with its name, or -1. Repeated names are paired in their order. */
function pairColumns(wanted: FormatColumn[], found: FormatColumn[]): number[] {
  const paired = wanted.map(() => -1);
  for (const spell of [(name: string): string => name, looseName]) {
    const taken = new Set(paired);
    const free = new Map<string, number[]>();
    for (let index = found.length - 1; index >= 0; index--) {
      const name = spell(found[index].name);
      if (!taken.has(index)) (free.get(name) ?? (free.set(name, []).get(name) as number[])).push(index);
    }
    wanted.forEach(({ name }, at) => {
      if (paired[at] < 0) paired[at] = free.get(spell(name))?.pop() ?? -1;
    });
  }
  return paired;
}

const exactType = ({ native }: FormatColumn): string => JSON.stringify((native as { dataType?: unknown })?.dataType);

/** What two files agree on about a column. */
function commonColumn(column: FormatColumn, other: FormatColumn | undefined): FormatColumn {
  if (!other) return column;
  const { name, type, scale, isJson } = column;
  if (type !== other.type || isJson !== other.isJson) return { name };
  if (scale !== other.scale) return { name, type };
  return exactType(column) === exactType(other) ? column : { name, type, scale, isJson };
}

const canReopen = ({ data }: FileOptions): boolean => !(data instanceof ReadableStream || data instanceof Response);

/** A column keeps its type only if every file gives it that type, which takes a look into each file that has types. */
async function commonColumns(first: OpenTable, files: FileOptions[], request: TableRequest): Promise<FormatColumn[]> {
  let { columns } = first;
  for (const file of files.slice(1)) {
    if (!columns.some(({ type, isJson }) => type || isJson)) break;
    if (!canReopen(file)) return columns.map(({ name }) => ({ name }));
    const table = await openTable(file, request);
    await table.close();
    const paired = pairColumns(columns, table.columns);
    columns = columns.map((column, at) => commonColumn(column, table.columns[paired[at]]));
  }
  return columns;
}

class FileList {
  /** Its `file` is the one being read. */
  readonly origin: Origin;
  readonly columns: FormatColumn[];
  readonly request: TableRequest;
  readonly files: FileOptions[];
  /** JSON objects name their own members, so their columns need no pairing. */
  readonly isAllJson: boolean;
  table: OpenTable;
  number = 0;
  /** For each column, its index in the current file. */
  paired: number[];
  /** The current file has the first one's dialect and columns. */
  isLikeFirst = true;
  readonly passed = { blankLines: 0, bytes: 0, warnings: [] as Warning[] };
  readonly #first: Pick<OpenTable, 'csv' | 'origin'>;
  readonly #lacking = new Map<string, { origin: Origin; count: number }>();

  constructor(first: OpenTable, columns: FormatColumn[], files: FileOptions[], request: TableRequest) {
    this.origin = { ...first.origin };
    this.columns = columns;
    this.request = request;
    this.files = files;
    this.isAllJson = areAllJson(files);
    this.table = first;
    this.paired = columns.map((_, index) => index);
    this.#first = first;
  }

  get isAtLast(): boolean {
    return this.number === this.files.length - 1;
  }

  async openNext(): Promise<void> {
    const { table, passed, request } = this;
    passed.blankLines += table.blankLines();
    passed.bytes += table.position().bytes;
    passed.warnings.push(...table.warnings());
    await table.close();
    throwIfAborted(request.signal);
    this.table = await openTable(this.files[++this.number], request);
    this.origin.file = this.table.origin.file;
    this.#pair();
  }

  warnings(): Warning[] {
    const lacking = Array.from(this.#lacking, ([name, { origin, count }]) => {
      const others = count > 1 ? ` or in ${counted(count - 1, 'later file')}` : '';
      const message = `There is no column ${quote(name)} in ${nameOf(origin)}${others}, so it is NULL in those rows.`;
      return warningOf('missing_column', origin, message);
    });
    return [...this.passed.warnings, ...this.table.warnings(), ...lacking];
  }

  #pair(): void {
    const { columns, csv, origin } = this.table;
    const { output, isNeeded } = this.request;
    if (this.isAllJson && output && isJson(output)) return;
    this.paired = pairColumns(this.columns, columns);
    const taken = new Set(this.paired);
    // A member of JSON is found by its exact name.
    const isLost = (name: string, index: number): boolean =>
      !taken.has(index) || (this.isAllJson && name !== this.columns[this.paired.indexOf(index)].name);
    const surplus = columns.find(({ name }, index) => isLost(name, index) && isNeeded(name));
    if (surplus) {
      const problem = advice`the column ${quote(surplus.name)} is not in the first file, ${this.#first.origin.file ?? 'which has no name'}. Put a file that has all the columns first in ${option('files')}.`;
      throw errorAt('field_count', { ...origin, column: surplus.name }, problem);
    }
    this.columns.forEach(({ name }, at) => {
      if (this.paired[at] >= 0 || !isNeeded(name)) return;
      const { origin: first = origin, count = 0 } = this.#lacking.get(name) ?? {};
      this.#lacking.set(name, { origin: first, count: count + 1 });
    });
    this.isLikeFirst =
      columns.length === this.columns.length &&
      this.paired.every((index, at) => index === at) &&
      (['delimiter', 'hasQuotes', 'isSpaced'] as const).every((part) => csv?.[part] === this.#first.csv?.[part]);
  }
}

function areAllJson(files: FileOptions[]): boolean {
  return files.every((file) => !Array.isArray(file.data) && isJson(formatOfFile(file)));
}

/** What `fileColumn` says of each file: its name, and if names repeat, the folders below the one that all share. */
function labelsOf(files: FileOptions[]): (string | null)[] {
  const paths = files.map((file) => fileNameOf(file)?.split(/[/\\]/));
  const known = paths.filter((path) => path !== undefined);
  const hasRepeats = new Set(known.map((path) => path.at(-1))).size < known.length;
  const isShared = (depth: number): boolean =>
    known.every((path) => depth < path.length - 1 && path[depth] === known[0][depth]);
  let shared = 0;
  while (hasRepeats && isShared(shared)) shared++;
  return paths.map((path) => path?.slice(hasRepeats ? shared : -1).join('/') ?? null);
}

function scanList(list: FileList, scope: Scope): Scanner {
  const { kernel } = scope;
  const window = scope.create(WINDOW);
  const labels = labelsOf(list.files);
  const nullTexts = keepNullTexts(scope, [list.files[0].nullText ?? []].flat());
  /** What was asked of the first file's scanner, to be asked of each in the same order, so that slots agree. */
  const requests: (() => void)[] = [];
  let fileScope = new Scope(kernel);
  let scanner = list.table.scan(fileScope);
  scope.onFree(() => fileScope.free());

  function forEachFile<T>(request: () => T): T {
    requests.push(request);
    return request();
  }

  function fieldsOf(source: InputSource): ColumnFields {
    const own = source.describe();
    const read = (name: 'kind' | 'index'): number => kernel.read(COLUMN, own, name);
    return { kind: read('kind'), index: read('index'), dialect: kernel.read(COLUMN, own, 'dialect') };
  }

  function fieldsOfColumn(index: number, keyName: string | undefined): ColumnFields {
    const constant = (value: string | null): ColumnFields => ({
      kind: COLUMN_CONSTANT,
      constant: fileScope.keep(encodeCell(value)),
    });
    const column = list.columns[index];
    if (!column) return constant(labels[list.number]);
    const jsonKind = jsonKindOf(column);
    if (list.isAllJson) {
      const how = keyName ? 'key' : list.request.named.includes(column.name) ? 'path' : 'member';
      return { kind: COLUMN_MEMBER, index: scanner.memberSlot?.(keyName ?? column.name, how), jsonKind };
    }
    const paired = list.paired[index];
    return paired < 0 ? constant(null) : { ...fieldsOf(scanner.source(paired, keyName)), jsonKind };
  }

  function following(index: number, fieldsNow: () => ColumnFields): InputSource {
    function describe(): ColumnHandle {
      const handle = scope.create(COLUMN, { nullTexts });
      forEachFile(() => kernel.write(COLUMN, handle, fieldsNow()));
      return handle;
    }
    return { kind: 'input', index, describe };
  }

  /** The caller sets its redirect on `window`, which is not the file's own. */
  function current(): Scanner {
    kernel.write(WINDOW, scanner.window, { onSurplus: kernel.read(WINDOW, window, 'onSurplus') });
    return scanner;
  }

  return {
    window,
    get isAtEnd() {
      return scanner.isAtEnd && list.isAtLast;
    },
    source: (index, keyName) => following(index, () => fieldsOfColumn(index, keyName)),
    surplusText: () => following(-1, () => fieldsOf(scanner.surplusText())),
    surplusError: (row) => scanner.surplusError(row),
    memberSlot: list.isAllJson ? (name, how) => forEachFile(() => scanner.memberSlot?.(name, how) ?? 0) : undefined,
    noteClash: (name) => scanner.noteClash?.(name),
    next: (count, mostRows) => (scanner.isAtEnd ? 0 : current().next(count, mostRows)),
    peek: (count, mostRows, use) => (scanner.isAtEnd ? 0 : current().peek(count, mostRows, use)),
    readAhead: (rows, deadline) => scanner.readAhead(rows, deadline),
    async pull() {
      if (!scanner.isAtEnd) return scanner.pull();
      if (list.isAtLast) return;
      await list.openNext();
      fileScope.free();
      fileScope = new Scope(kernel);
      scanner = list.table.scan(fileScope);
      for (const request of requests) request();
    },
  };
}

export async function openFileList(options: FileOptions, whole: TableRequest): Promise<OpenTable> {
  const { fileColumn } = options;
  const files = await listFiles(options, whole);
  if (files.length === 1 && !fileColumn) return openTable(files[0], whole);

  const own = (names: string[]): string[] =>
    names.filter((name) => !fileColumn || looseName(name) !== looseName(fileColumn));
  const isAllJson = areAllJson(files);
  const request: TableRequest = {
    ...{ ...whole, named: own(whole.named), keyNames: own(whole.keyNames), headerNames: own(whole.headerNames) },
    // Objects pass through only if every file has them. Otherwise their columns must be settled.
    output: whole.output && isJson(whole.output) && !isAllJson ? 'csv' : whole.output,
  };
  const first = await openTable(files[0], request);
  try {
    if (fileColumn && first.columns.some(({ name }) => name === fileColumn)) {
      const message = advice`There is a column ${quote(fileColumn)} in ${nameOf(first.origin)} already. Choose another ${option('fileColumn')}.`;
      throw invalidJob(message, { ...first.origin, column: fileColumn });
    }
    // A value of JSON that is not of its column's kind is marked, so the first file's types serve for all.
    const columns = isAllJson ? first.columns : await commonColumns(first, files, request);
    const list = new FileList(first, columns, files, request);
    return {
      origin: list.origin,
      columns: fileColumn ? [...columns, { name: fileColumn }] : columns,
      ownColumns: columns.length,
      hasSchema: first.hasSchema,
      csv: first.csv,
      json: isAllJson ? { isBare: files.length === 1 && !!first.json?.isBare } : undefined,
      isLikeFirst: () => list.isLikeFirst,
      lines: files.length > 1 ? lineNumbers(() => ({ table: list.table, file: list.origin.file }), true) : undefined,
      scan: (scope) => scanList(list, scope),
      blankLines: () => list.passed.blankLines + list.table.blankLines(),
      lastLine() {
        const { bytes, totalBytes = bytes } = list.table.position();
        return bytes >= totalBytes ? list.table.lastLine?.() : undefined;
      },
      warnings: () => list.warnings(),
      position: () =>
        files.length === 1 ? first.position() : { bytes: list.passed.bytes + list.table.position().bytes },
      close: () => list.table.close(),
    };
  } catch (error) {
    await first.close();
    throw error;
  }
}
