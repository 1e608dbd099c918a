// The first lines of delimited text, each parsed once by the kernel's scanner under every delimiter that it has.
import type { Origin } from '../../base/errors.ts';
import type { ReadBuffer } from '../../io/read-buffer.ts';
import type { FileOptions } from '../../job/schema.ts';
import { decodeText } from '../../kernel/cells.ts';
import { FAULT_ENCODING, FAULT_LONG_ROW, FAULT_NONE, MAX_ROW_BYTES, ROW } from '../../kernel/generated.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import { inScope } from '../../kernel/scope.ts';
import { filledCount, type LineReading, TOP_LINES } from '../choose-header.ts';
import type { CsvDialect, Position } from '../table.ts';
import { CR, CsvCursor, LF } from './cursor.ts';
import { faultError, type StrayQuotes } from './errors.ts';

export interface TopText {
  kernel: Kernel;
  buffer: ReadBuffer;
  options: FileOptions;
  origin: Origin;
}

interface Parsed extends CsvDialect {
  fields: string[];
  offset: number;
  length: number;
  next: Position;
  strayQuotes?: StrayQuotes;
  fault: number;
}

export type Line = Parsed & LineReading;

const SPACE = 0x20;
/** The lines are all held in memory. */
const TOP_BYTES = 4 << 20;
/** Each line is parsed by itself, so a file of nothing but blank lines must be given up early. */
const MOST_LEADING_BLANKS = 10_000;

/** Gives nothing if the line has not all come. */
function parseLine({ kernel, buffer }: TopText, start: Position, dialect: CsvDialect): Parsed | undefined {
  return inScope(kernel, (scope) => {
    const { offset } = start;
    const cursor = new CsvCursor(scope, buffer, dialect, 0, start);
    if (cursor.next(1, 1) === 0) {
      if (!cursor.fault) return undefined;
      return { ...dialect, isSpaced: false, fields: [], offset, length: 0, next: start, fault: cursor.exactFault() };
    }
    const row = kernel.call.rowAt(0);
    const fields = Array.from({ length: kernel.read(ROW, row, 'fieldCount') }, (_, index) =>
      decodeText(kernel.view(kernel.call.fieldText(cursor.dialect, row, index))),
    );
    const ends = kernel.read(ROW, row, 'fields');
    // A delimiter that ends the line has no space after it.
    const later = fields.slice(1, fields.at(-1) === '' && fields.length > 2 ? -1 : undefined);
    const hasSpace = (_: string, at: number): boolean => kernel.bytes()[kernel.word(ends, 4 * at) + 1] === SPACE;
    return {
      ...dialect,
      isSpaced: dialect.isSpaced && later.length > 0 && later.every(hasSpace),
      fields,
      offset,
      length: kernel.read(ROW, row, 'end') - kernel.read(ROW, row, 'start'),
      next: cursor.position,
      strayQuotes: cursor.strayQuotes(),
      fault: FAULT_NONE,
    };
  });
}

/** The ways to read a line, widest first. `bytes` reach to its first line end. */
function readingsOf(text: TopText, start: Position, bytes: Uint8Array, delimiters: string[]): Parsed[] | undefined {
  const { quote, columns } = text.options;
  const hasQuotes = quote !== null;
  const written = decodeText(bytes);
  // An open quote carries the row on into further lines.
  const goesOn = hasQuotes && written.split('"').length % 2 === 0;
  const mayHave = (mark: string): boolean => goesOn || written.includes(mark);
  const readings: Parsed[] = [];
  for (const delimiter of delimiters.filter((each, at) => at === 0 || mayHave(each))) {
    // Only a header can show that spaces follow the delimiters.
    const maySpace = !columns && delimiter !== ' ' && mayHave(`${delimiter} `);
    let reading = parseLine(text, start, { delimiter, hasQuotes, isSpaced: maySpace });
    if (maySpace && reading && !reading.isSpaced) reading = parseLine(text, start, { delimiter, hasQuotes });
    if (!reading) return undefined;
    readings.push(reading);
  }
  const parted = readings.filter(({ fields }) => fields.length > 1).sort((a, b) => b.fields.length - a.fields.length);
  // A line of one field gets the first delimiter.
  return parted.length > 0 ? parted : readings.slice(0, 1);
}

export function lineEndAt(text: Uint8Array, at: number): string {
  if (text[at] !== CR) return '\n';
  return text[at + 1] === LF ? '\r\n' : '\r';
}

/** The bytes up to the next line end, whatever quotes they hold, or nothing if that has not come. */
export function physicalLine({ buffer, origin }: TopText, { offset, line }: Position): Uint8Array | undefined {
  const text = buffer.peek();
  const rest = text.subarray(offset, offset + MAX_ROW_BYTES + 1);
  const toLf = rest.includes(LF) ? rest.subarray(0, rest.indexOf(LF)) : rest;
  const bytes = toLf.includes(CR) ? toLf.subarray(0, toLf.indexOf(CR)) : toLf;
  if (bytes.length > MAX_ROW_BYTES) throw faultError(FAULT_LONG_ROW, origin, line);
  const end = offset + bytes.length;
  return !buffer.isLast && text[end] !== LF && end + 1 >= text.length ? undefined : bytes;
}

export class TopLines {
  /** The ways to read each line that is not blank. */
  readonly lines: Line[][] = [];
  /** The start of the first line that has not been read. */
  next: Position;
  /** No further line will be added. */
  isComplete = false;
  readonly #text: TopText;
  readonly #delimiters: string[];
  #followsBlank = false;
  #leadingBlanks = 0;

  constructor(text: TopText, line: number, delimiters: string[]) {
    this.#text = text;
    this.#delimiters = delimiters;
    this.next = { offset: 0, line };
  }

  /** Reads one more line, and gives false if there is none yet. */
  advance(): boolean {
    const { buffer, options, origin } = this.#text;
    const { offset, line } = this.next;
    const linesRead = line - (this.lines[0]?.[0].line ?? line);
    this.isComplete ||= linesRead >= TOP_LINES || offset > TOP_BYTES || (buffer.isLast && offset >= buffer.length);
    const bytes = this.isComplete ? undefined : physicalLine(this.#text, this.next);
    const readings = bytes && readingsOf(this.#text, this.next, bytes, this.#delimiters);
    if (!readings) return false;
    // UTF-16 with no BOM is valid UTF-8, full of NULs.
    if (line === 1 && bytes.includes(0)) throw faultError(FAULT_ENCODING, origin, 1, options.encoding);
    const [{ fault, fields, next }] = readings;
    // To the scanner, white space such as a quoted line end is a value. It just names no column.
    const isBlank = !fault && (options.columns ? !/[^ \t]/.test(fields.join('')) : filledCount(fields) === 0);
    const followsBlank = this.#followsBlank && this.lines.length > 0;
    if (!isBlank) this.lines.push(readings.map((reading) => ({ ...reading, line, followsBlank })));
    this.#followsBlank = isBlank;
    this.isComplete =
      fault === FAULT_ENCODING || (this.lines.length === 0 && ++this.#leadingBlanks > MOST_LEADING_BLANKS);
    // A quote that is never closed may be part of a title, so the search goes on with the next line.
    const end = offset + bytes.length;
    this.next = fault ? { offset: end + lineEndAt(buffer.peek(), end).length, line: line + 1 } : next;
    return true;
  }

  /** Reads on, and waits for text where it must, until `isEnough` or there are no more lines. */
  async readUntil(isEnough: () => boolean): Promise<void> {
    while (!this.isComplete && !isEnough()) {
      if (!this.advance() && !this.isComplete) await this.#text.buffer.pullMore();
    }
  }
}
