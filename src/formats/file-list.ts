// Several files as one table, with one of them open at a time. The kernel's description of each column stays at one
// address, and is overwritten as each file begins, so the pipeline and the writers are made once, and every file is
// read by its own scanner at full speed.
import { throwIfAborted } from '../base/abort.ts';
import { advice, option } from '../base/advice.ts';
import { errorAt, invalidJob, nameOf, type Origin } from '../base/errors.ts';
import { type Warning, warningOf } from '../base/report.ts';
import { counted, quote } from '../base/wording.ts';
import { looseName } from '../job/find-column.ts';
import { DEFAULT_FORMAT, FORMATS } from '../job/formats.ts';
import type { FileOptions } from '../job/schema.ts';
import { encodeCell } from '../kernel/cells.ts';
import type { InputSource } from '../kernel/columns.ts';
import { COLUMN, COLUMN_CONSTANT, COLUMN_MEMBER, type ColumnHandle, WINDOW } from '../kernel/generated.ts';
import { Scope } from '../kernel/scope.ts';
import { type FormatColumn, jsonKindOf } from './batch.ts';
import { formatOfFile } from './file-names.ts';
import type { TableRequest } from './format.ts';
import { lineNumbers } from './line-numbers.ts';
import { closeAll, type ListColumns, type Member, pairColumns, surveyFiles } from './list-columns.ts';
import { labelsOf, listFiles, partitionOf } from './list-files.ts';
import { openFile } from './open-file.ts';
import { type ColumnFields, type OpenTable, type Scanner, SURPLUS_TEXT } from './table.ts';
import { keepNullTexts } from './vector-scanner.ts';

class FileList {
  /** Its `file` is the one being read. */
  readonly origin: Origin;
  readonly columns: FormatColumn[];
  readonly request: TableRequest;
  readonly members: Member[];
  readonly labels: (string | null)[];
  /** JSON objects name their own members, so their columns need no pairing on the way to JSON. */
  readonly isAllJson: boolean;
  table: OpenTable;
  number = 0;
  /** For each column, its index in the current file. */
  paired: number[] = [];
  /** The current file has the first one's dialect and columns. */
  isLikeFirst = true;
  readonly passed = { blankLines: 0, bytes: 0, warnings: [] as Warning[] };
  readonly #first: Pick<OpenTable, 'csv' | 'columns'>;
  readonly #lacking = new Map<string, { origin: Origin; count: number }>();

  constructor({ members, columns }: ListColumns, request: TableRequest, isAllJson: boolean) {
    this.table = members[0].table as OpenTable;
    this.origin = { ...this.table.origin };
    this.columns = columns;
    this.request = request;
    this.members = members;
    this.labels = labelsOf(members.map(({ options }) => options));
    this.isAllJson = isAllJson;
    this.#first = this.table;
    this.#pair();
  }

  get isAtLast(): boolean {
    return this.number === this.members.length - 1;
  }

  async openNext(): Promise<void> {
    const { table, passed, request } = this;
    passed.blankLines += table.blankLines();
    passed.bytes += table.position().bytes;
    passed.warnings.push(...table.warnings());
    await table.close();
    throwIfAborted(request.signal);
    const next = this.members[++this.number];
    this.table = next.table ?? (await openFile(next.options, request));
    this.origin.file = this.table.origin.file;
    this.#pair();
  }

  async close(): Promise<void> {
    await this.table.close();
    await closeAll(this.members.slice(this.number + 1));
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
    if (this.isAllJson && output && FORMATS[output].passesObjects) return;
    this.paired = pairColumns(this.columns, columns);
    const taken = new Set(this.paired);
    const surplus = columns.find(({ name }, index) => !taken.has(index) && isNeeded(name));
    if (surplus) {
      const problem = advice`it has gained the column ${quote(surplus.name)} since the run began. Run again once it is
        complete.`;
      throw errorAt('io_failed', { ...origin, column: surplus.name }, problem);
    }
    this.columns.forEach(({ name }, at) => {
      if (this.paired[at] >= 0 || !isNeeded(name) || this.members[this.number].partition.has(name)) return;
      const { origin: first = origin, count = 0 } = this.#lacking.get(name) ?? {};
      this.#lacking.set(name, { origin: first, count: count + 1 });
    });
    this.isLikeFirst =
      columns.length === this.#first.columns.length &&
      columns.every((_, index) => this.paired[index] === index) &&
      (['delimiter', 'hasQuotes', 'isSpaced'] as const).every((part) => csv?.[part] === this.#first.csv?.[part]);
  }
}

function fieldsOf({ kernel }: Scope, source: InputSource): ColumnFields {
  const own = source.describe();
  const read = (name: 'kind' | 'index'): number => kernel.read(COLUMN, own, name);
  return { kind: read('kind'), index: read('index'), dialect: kernel.read(COLUMN, own, 'dialect') };
}

/** How the kernel finds a column of the list in the current file, whose scanner and scope are given. */
function fieldsOfColumn(list: FileList, scanner: Scanner, scope: Scope, index: number, keyName?: string): ColumnFields {
  const constant = (value: string | null): ColumnFields => ({
    kind: COLUMN_CONSTANT,
    constant: scope.keep(encodeCell(value)),
  });
  const column = list.columns[index];
  if (!column) return constant(list.labels[list.number]);
  const jsonKind = jsonKindOf(column);
  const paired = list.paired[index];
  if (list.isAllJson) {
    const { name } = list.table.columns[paired] ?? column;
    const how = keyName ? 'key' : list.request.named.includes(column.name) ? 'path' : 'member';
    return { kind: COLUMN_MEMBER, index: scanner.memberSlot?.(keyName ?? name, how), jsonKind };
  }
  if (paired >= 0) return { ...fieldsOf(scope, scanner.source(paired, keyName)), jsonKind };
  return { ...constant(list.members[list.number].partition.get(column.name) ?? null), jsonKind };
}

function scanList(list: FileList, scope: Scope): Scanner {
  const { kernel } = scope;
  const window = scope.create(WINDOW);
  const nullTexts = keepNullTexts(scope, [list.members[0].options.nullText ?? []].flat());
  /** What was asked of the first file's scanner, to be asked of each in the same order, so that slots agree. */
  const requests: (() => void)[] = [];
  let fileScope = new Scope(kernel);
  let scanner = list.table.scan(fileScope);
  scope.onFree(() => fileScope.free());

  function forEachFile<T>(request: () => T): T {
    requests.push(request);
    return request();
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
    source: (index, keyName) => following(index, () => fieldsOfColumn(list, scanner, fileScope, index, keyName)),
    surplusText: () => following(SURPLUS_TEXT, () => fieldsOf(scope, scanner.surplusText())),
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

function tableOfList(list: FileList, fileColumn: string | undefined, isAlone: boolean): OpenTable {
  const { table: first, columns, isAllJson } = list;
  return {
    origin: list.origin,
    columns: fileColumn ? [...columns, { name: fileColumn }] : columns,
    // A row of text is copied as it stands, and the columns that only other files have follow it.
    ownColumns: isAllJson ? columns.length : first.columns.length,
    hasSchema: first.hasSchema,
    csv: first.csv,
    json: isAllJson ? { isBare: isAlone && !!first.json?.isBare } : undefined,
    isLikeFirst: () => list.isLikeFirst,
    lines: isAlone ? undefined : lineNumbers(() => ({ table: list.table, file: list.origin.file }), true),
    scan: (scope) => scanList(list, scope),
    blankLines: () => list.passed.blankLines + list.table.blankLines(),
    lastLine() {
      const { bytes, totalBytes = bytes } = list.table.position();
      return bytes >= totalBytes ? list.table.lastLine?.() : undefined;
    },
    warnings: () => list.warnings(),
    position: () => (isAlone ? first.position() : { bytes: list.passed.bytes + list.table.position().bytes }),
    close: () => list.close(),
  };
}

export async function openFileList(options: FileOptions, whole: TableRequest): Promise<OpenTable> {
  const { fileColumn } = options;
  const files = await listFiles(options, whole);
  const isAlone = files.length === 1;
  if (isAlone && !fileColumn && partitionOf(files[0].options).size === 0) return openFile(files[0].options, whole);

  const own = (names: string[]): string[] =>
    names.filter((name) => !fileColumn || looseName(name) !== looseName(fileColumn));
  const isAllJson = files.every(
    ({ options }) => !Array.isArray(options.data) && FORMATS[formatOfFile(options)].passesObjects,
  );
  const writesJson = !!(whole.output && FORMATS[whole.output].passesObjects);
  const request: TableRequest = {
    ...whole,
    named: own(whole.named),
    keyNames: own(whole.keyNames),
    headerNames: own(whole.headerNames),
    // Objects pass through only if every file has them. Otherwise their columns must be settled.
    output: writesJson && !isAllJson ? DEFAULT_FORMAT : whole.output,
  };
  const kind = { isAllJson, passesObjects: isAllJson && writesJson, isListed: !!options.files };
  const list = new FileList(await surveyFiles(files, request, kind), request, isAllJson);
  if (fileColumn && list.columns.some(({ name }) => name === fileColumn)) {
    await list.close();
    const origin = isAlone ? list.origin : whole.origin;
    const message = advice`There is a column ${quote(fileColumn)} in ${nameOf(origin)} already. Choose another
      ${option('fileColumn')}.`;
    throw invalidJob(message, { ...origin, column: fileColumn });
  }
  return tableOfList(list, fileColumn, isAlone);
}
