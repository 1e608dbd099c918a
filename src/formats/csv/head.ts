// Learns the dialect and the header of delimited text from its first lines, which the kernel's scanner parses.
import { advice, option } from '../../base/advice.ts';
import { errorAt, type Origin } from '../../base/errors.ts';
import type { ReadBuffer } from '../../io/read-buffer.ts';
import { indexesOf, looseName } from '../../job/find-column.ts';
import type { FileOptions } from '../../job/schema.ts';
import { decodeText } from '../../kernel/cells.ts';
import { FAULT_ENCODING, FAULT_LONG_ROW, FAULT_NONE, MAX_ROW_BYTES, ROW } from '../../kernel/generated.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { inScope } from '../../kernel/scope.ts';
import { type Candidate, chooseHeader, filledCount, HEADER_SEARCH_LINES } from '../choose-header.ts';
import type { CsvDialect } from '../table.ts';
import type { Position } from '../text-scanner.ts';
import { CR, CsvCursor, LF } from './cursor.ts';
import { faultError, type StrayQuotes } from './errors.ts';

export interface Head {
  dialect: CsvDialect;
  names: string[];
  /** The header as it was written; absent where the job names the columns. */
  headerBytes?: Uint8Array;
  headerLine?: number;
  lineEnd: string;
  /** Lines above the header that the job did not ask to skip. */
  skippedLines: string[];
  /** A line that is read as a row, but would be the header under another delimiter. */
  rival?: { line: number; delimiter: string };
  strayQuotes?: StrayQuotes;
  /** Where the rows start. */
  body: Position;
}

export interface HeadRequest {
  kernel: Kernel;
  buffer: ReadBuffer;
  options: FileOptions;
  /** The names that the header should hold. */
  names: string[];
  origin: Origin;
  /** The source has a known size, so reading ahead keeps nobody waiting for a row. */
  mayReadAhead: boolean;
}

interface Line {
  fields: string[];
  dialect: CsvDialect;
  start: Position;
  length: number;
  next: Position;
  strayQuotes?: StrayQuotes;
  fault: number;
}

const DELIMITERS = [',', ';', '\t', '|'];
const SPACE = 0x20;
/** The lines searched are all held in memory. */
const HEADER_SEARCH_BYTES = 4 << 20;
const SEPARATOR_LINE = /^"?sep=([^"\r\n\0\u0080-\uffff])"?\1*$/i;
/** Thrown to start over once more text has come. */
const NEEDS_MORE = Symbol('needs more text');

function parseLine({ kernel, buffer }: HeadRequest, start: Position, dialect: CsvDialect): Line {
  return inScope(kernel, (scope) => {
    const cursor = new CsvCursor(scope, buffer, dialect, 0, start);
    if (cursor.next(1, 1) === 0) {
      if (!cursor.fault) throw NEEDS_MORE;
      return {
        fields: [],
        dialect: { ...dialect, isSpaced: false },
        start,
        length: 0,
        next: start,
        fault: cursor.exactFault(),
      };
    }
    const row = kernel.call.rowAt(0);
    const fields = Array.from({ length: kernel.read(ROW, row, 'fieldCount') }, (_, index) =>
      decodeText(kernel.view(kernel.call.fieldText(cursor.dialect, row, index))),
    );
    const ends = kernel.read(ROW, row, 'fields');
    // A delimiter that ends the line has no space after it.
    const later = fields.slice(1, fields.at(-1) === '' && fields.length > 2 ? -1 : undefined);
    const isSpaced =
      later.length > 0 && later.every((_, at) => kernel.bytes()[kernel.word(ends, 4 * at) + 1] === SPACE);
    return {
      ...{ fields, start, next: cursor.position, strayQuotes: cursor.strayQuotes(), fault: FAULT_NONE },
      dialect: { ...dialect, isSpaced: dialect.isSpaced && isSpaced },
      length: kernel.read(ROW, row, 'end') - kernel.read(ROW, row, 'start'),
    };
  });
}

/** The ways to read a line as a header, widest first. */
function readingsOf(request: HeadRequest, start: Position, delimiters: string[]): Line[] {
  const hasQuotes = request.options.quote !== null;
  // Only a header can show that spaces follow the delimiters.
  const hasHeader = !request.options.columns;
  const readings = delimiters.map((delimiter) => {
    if (hasHeader && delimiter !== ' ') {
      const spaced = parseLine(request, start, { delimiter, hasQuotes, isSpaced: true });
      if (spaced.dialect.isSpaced) return spaced;
    }
    return parseLine(request, start, { delimiter, hasQuotes });
  });
  // A line of one field gets the first delimiter.
  return readings
    .filter(({ fields }, at) => at === 0 || fields.length > 1)
    .sort((a, b) => b.fields.length - a.fields.length);
}

/** The start of each line from `start` on, whatever quotes they hold, with its bytes. */
function* physicalLines({ buffer, origin }: HeadRequest, start: Position): Generator<Position & { bytes: Uint8Array }> {
  const text = buffer.peek();
  let { offset, line } = start;
  while (offset < text.length || !buffer.isLast) {
    const rest = text.subarray(offset, offset + MAX_ROW_BYTES + 1);
    const toLf = rest.includes(LF) ? rest.subarray(0, rest.indexOf(LF)) : rest;
    const bytes = toLf.includes(CR) ? toLf.subarray(0, toLf.indexOf(CR)) : toLf;
    if (bytes.length > MAX_ROW_BYTES) throw faultError(FAULT_LONG_ROW, origin, line);
    const end = offset + bytes.length;
    if (!buffer.isLast && text[end] !== LF && end + 1 >= text.length) throw NEEDS_MORE;
    yield { offset, line: line++, bytes };
    offset = end + (text[end] === CR && text[end + 1] === LF ? 2 : 1);
  }
}

/** The text with a line end around whatever could be a field, and without the spaces and quotes that may pad a name. */
function asFields(text: string, delimiters: string[]): string {
  const parted = ['\r', ...delimiters].reduce((rest, end) => rest.replaceAll(end.toLowerCase(), '\n'), looseName(text));
  return `\n${parted.replace(/[^\S\n]|"/g, '')}\n`;
}

/** Whether a name may be a field in the lines searched below this one. That is much cheaper to learn than their fields. */
function isNamedBelow(request: HeadRequest, { next }: Line, delimiters: string[]): boolean {
  let end = next.offset;
  for (const { offset, line, bytes } of physicalLines(request, next)) {
    end = offset + bytes.length;
    if (line - next.line >= HEADER_SEARCH_LINES || offset > HEADER_SEARCH_BYTES) break;
  }
  const text = decodeText(request.buffer.peek().subarray(next.offset, end));
  return asFields(text, delimiters).includes(asFields(request.names[0], delimiters));
}

function asCandidate(request: HeadRequest, line: Line, delimiters: string[], followsBlank: boolean): Line & Candidate {
  function lineBelow(): Line | undefined {
    let at = line.next;
    for (let passed = 0; passed < HEADER_SEARCH_LINES; passed++) {
      if (at.offset >= request.buffer.length && request.buffer.isLast) break;
      // One field may be a title above a header with any delimiter.
      const next =
        line.fields.length > 1 ? parseLine(request, at, line.dialect) : readingsOf(request, at, delimiters)[0];
      if (next.fault || filledCount(next.fields) > 0) return next;
      at = next.next;
    }
    return undefined;
  }
  /** A stream starts as soon as a line names every field of the next. Should wider rows follow, they are errors. */
  function endsSearch(): boolean {
    const next = lineBelow();
    // A row that cannot be read will fail the run itself, with the right error.
    if (next?.fault) return true;
    if (next?.fields.length !== line.fields.length) return false;
    if (request.options.skipLines !== undefined) return true;
    return request.mayReadAhead
      ? !isNamedBelow(request, line, delimiters)
      : filledCount(line.fields) === line.fields.length;
  }
  return { ...line, delimiter: line.dialect.delimiter, followsBlank, below: () => lineBelow()?.fields, endsSearch };
}

function lineEndAt(text: Uint8Array, at: number): string {
  if (text[at] !== CR) return '\n';
  return text[at + 1] === LF ? '\r\n' : '\r';
}

/** As the scanner sees it. White space such as a quoted line end names no column, but it is a value. */
function isRow({ fields }: Line): boolean {
  return fields.some((field) => /[^ \t]/.test(field));
}

function findHeader(request: HeadRequest, start: Position, delimiters: string[]): { header?: Line; rival?: Line } {
  const { options, origin } = request;
  const takesFirstLine = options.skipLines !== undefined || options.columns !== undefined;
  let unreadable: Line | undefined;
  function* candidates(): Generator<(Line & Candidate)[]> {
    let readTo = start.offset;
    let followsBlank = false;
    for (const at of physicalLines(request, start)) {
      // A line inside quotes starts no row.
      if (at.offset < readTo) continue;
      const readings = readingsOf(request, at, delimiters);
      readTo = readings[0].next.offset;
      // UTF-16 with no BOM is valid UTF-8, full of NULs.
      if (at.line === 1 && at.bytes.includes(0)) throw faultError(FAULT_ENCODING, origin, 1, options.encoding);
      if (readings[0].fault) unreadable ??= readings[0];
      if (readings[0].fault === FAULT_ENCODING || (unreadable && takesFirstLine)) return;
      const isBlank = options.columns ? !isRow(readings[0]) : filledCount(readings[0].fields) === 0;
      if (!isBlank) {
        yield readings
          .filter(({ fault }) => !fault)
          .map((line) => asCandidate(request, line, delimiters, followsBlank));
        if (takesFirstLine) return;
      }
      followsBlank = isBlank;
      if (at.line - start.line + 1 >= HEADER_SEARCH_LINES || readTo > HEADER_SEARCH_BYTES) return;
    }
  }
  const { columns } = options;
  const [firstLine = []] = columns ? candidates() : [];
  const { header, rival } = columns
    ? { header: firstLine.find(({ fields }) => fields.length === columns.length) ?? firstLine[0], rival: undefined }
    : chooseHeader(candidates(), request.names);
  const isLost =
    !header || (unreadable && unreadable.start.line < header.start.line && !holdsAny(header, request.names));
  if (unreadable && isLost) throw faultError(unreadable.fault, origin, unreadable.start.line, options.encoding);
  return { header, rival };
}

function holdsAny({ fields }: Line, names: string[]): boolean {
  return names.some((name) => indexesOf(name, fields).length > 0);
}

function headFrom(request: HeadRequest, start: Position, delimiters: string[]): Head {
  const { buffer, options, origin } = request;
  const { header, rival } = findHeader(request, start, delimiters);
  const lineEnd = header ? lineEndAt(buffer.peek(), header.start.offset + header.length) : '\n';
  if (options.columns) {
    const dialect = { delimiter: header?.dialect.delimiter ?? delimiters[0], hasQuotes: options.quote !== null };
    return { dialect, names: options.columns, lineEnd, skippedLines: [], body: start };
  }
  if (!header) {
    const problem =
      buffer.length === 0 && !options.skipLines && !options.skipLastLines
        ? 'it is empty. It needs a header, at least.'
        : advice`there is no header within ${HEADER_SEARCH_LINES} lines. Check that this is the right file, or ${options.skipLastLines ? advice`lower ${option('skipLastLines')}` : advice`set ${option('skipLines')}`}.`;
    throw errorAt('empty_file', origin, problem);
  }
  return {
    dialect: header.dialect,
    names: header.fields,
    headerLine: header.start.line,
    headerBytes: new Uint8Array(buffer.peek().subarray(header.start.offset, header.start.offset + header.length)),
    lineEnd,
    skippedLines: decodeText(buffer.peek().subarray(start.offset, header.start.offset))
      .split(/\r\n?|\n/)
      .slice(0, -1),
    rival: rival && { line: rival.start.line, delimiter: rival.dialect.delimiter },
    strayQuotes: header.strayQuotes,
    body: header.next,
  };
}

/** Tries again with more text until `attempt` has enough. */
async function withEnough<T>(buffer: ReadBuffer, attempt: () => T): Promise<T> {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (error !== NEEDS_MORE) throw error;
    }
    await buffer.pullMore();
  }
}

/** Passes a `sep=` line and the lines to skip, dropping each, so that any number costs no memory. */
async function skipTop(request: HeadRequest): Promise<{ line: number; delimiter?: string }> {
  const { buffer, options } = request;
  let delimiter: string | undefined;
  for (let line = 1; ; line++) {
    const { done, value: first } = await withEnough(buffer, () => physicalLines(request, { offset: 0, line }).next());
    if (done) return { line, delimiter };
    const stated = line === 1 ? SEPARATOR_LINE.exec(decodeText(first.bytes))?.[1] : undefined;
    if (!stated && line > (options.skipLines ?? 0)) return { line, delimiter };
    delimiter ??= stated;
    buffer.drop(first.bytes.length + lineEndAt(buffer.peek(), first.bytes.length).length);
  }
}

export async function readHead(request: HeadRequest): Promise<Head> {
  const { line, delimiter: fromFile } = await skipTop(request);
  const delimiter = request.options.delimiter ?? fromFile;
  return withEnough(request.buffer, () => headFrom(request, { offset: 0, line }, delimiter ? [delimiter] : DELIMITERS));
}
