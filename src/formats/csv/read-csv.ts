// Delimited text as a table. The kernel splits it, and a column is a field's position in its row.
import { advice } from '../../base/advice.ts';
import { nameOf, type Origin } from '../../base/errors.ts';
import { type Warning, warningOf } from '../../base/report.ts';
import { counted } from '../../base/wording.ts';
import type { ReadBuffer } from '../../io/read-buffer.ts';
import type { FileOptions } from '../../job/schema.ts';
import { decodeText } from '../../kernel/cells.ts';
import { COLUMN, COLUMN_FIELD, COLUMN_LINE_TEXT, WINDOW } from '../../kernel/generated.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Scope } from '../../kernel/scope.ts';
import { endOfValues, FOOTER_ADVICE, FOOTER_LINES } from '../footer.ts';
import type { OpenText, TableRequest } from '../format.ts';
import type { OpenTable, Scanner } from '../table.ts';
import { textScanner } from '../text-scanner.ts';
import { keepNullTexts } from '../vector-scanner.ts';
import { CsvCursor } from './cursor.ts';
import { faultError, type StrayQuotes, skippedWarning, strayQuotesWarning, surplusError } from './errors.ts';
import { type Head, readHead } from './head.ts';

export interface CsvRecipe extends Pick<OpenText, 'hasBom' | 'encoding' | 'nullTexts'> {
  format: 'csv';
  origin: Origin;
  head: Head;
}

interface Notes {
  blankLines: number;
  shortRows: number;
  firstShortLine: number;
  strayQuotes?: StrayQuotes;
}

function shortRowsWarning(count: number, firstLine: number, isFooter: boolean, origin: Origin): Warning[] {
  if (count === 0) return [];
  const rows = `${counted(count, 'row')} of ${nameOf(origin)}, the first on line ${firstLine},`;
  const cure = isFooter ? advice` ${FOOTER_ADVICE}` : '';
  return [warningOf('short_rows', origin, advice`${rows} had fewer fields than the header and got empty ones.${cure}`)];
}

export async function readCsv(text: OpenText, options: FileOptions, request: TableRequest): Promise<OpenTable> {
  const { kernel, origin, signal } = request;
  const { buffer, ...rest } = text;
  const { head, rows } = await readHead({ kernel, buffer, options, names: request.headerNames, origin, signal });
  return csvTable(kernel, rows, { ...rest, format: 'csv', origin, head });
}

/** The buffer starts after the head. */
export function csvTable(kernel: Kernel, buffer: ReadBuffer, recipe: CsvRecipe): OpenTable {
  const { origin, head, hasBom, encoding } = recipe;
  const width = head.names.length;
  /** The line at which the buffer starts. */
  let { line } = head.body;
  let { strayQuotes } = head;
  let [blankLines, shortRows, firstShortLine] = [0, 0, 0];

  function addNotes(notes: Notes): void {
    blankLines += notes.blankLines;
    shortRows += notes.shortRows;
    firstShortLine ||= notes.firstShortLine;
    strayQuotes ??= notes.strayQuotes;
  }

  function takeNotes(): Notes {
    const notes = { blankLines, shortRows, firstShortLine, strayQuotes };
    [blankLines, shortRows, firstShortLine, strayQuotes] = [0, 0, 0, undefined];
    return notes;
  }

  function scan(scope: Scope): Scanner {
    const cursor = new CsvCursor(scope, buffer, head.dialect, width, { offset: 0, line });
    const { dialect, window } = cursor;
    const nullTexts = keepNullTexts(scope, recipe.nullTexts);
    const scanner = textScanner(cursor, buffer, {
      slicing: { recipe, takeNotes, addNotes },
      count: () =>
        addNotes({
          blankLines: kernel.read(WINDOW, window, 'blankLines'),
          shortRows: kernel.read(WINDOW, window, 'shortRows'),
          firstShortLine: kernel.read(WINDOW, window, 'firstShortLine'),
          strayQuotes: cursor.strayQuotes(),
        }),
      onAdvance(position) {
        line = position.line;
      },
      faultError: () => faultError(cursor.exactFault(), origin, line, encoding),
    });
    return Object.assign(scanner, {
      source: (index) => ({
        ...{ kind: 'input', index },
        describe: () => scope.create(COLUMN, { kind: COLUMN_FIELD, index, dialect, nullTexts }),
      }),
      surplusText: () => ({
        kind: 'input',
        index: -1,
        describe: () => scope.create(COLUMN, { kind: COLUMN_LINE_TEXT }),
      }),
      surplusError: (row) => surplusError(kernel, row, width, origin),
    } satisfies Partial<Scanner>);
  }

  return {
    origin,
    columns: head.names.map((name) => ({ name })),
    csv: { ...head.dialect, headerBytes: head.headerBytes, lineEnd: head.lineEnd, hasBom },
    headerLine: head.headerLine,
    scan,
    blankLines: () => blankLines,
    lastLine() {
      const rest = buffer.peek();
      return line + (decodeText(rest.subarray(0, endOfValues(rest))).match(/\r\n?|\n/g)?.length ?? 0);
    },
    warnings() {
      const isFooter = buffer.isLast && buffer.length === 0 && line - firstShortLine <= FOOTER_LINES;
      return [
        ...skippedWarning(head.skippedLines, origin),
        ...shortRowsWarning(shortRows, firstShortLine, isFooter, origin),
        ...strayQuotesWarning(strayQuotes, origin),
      ];
    },
    position: () => ({ bytes: 0 }),
    close: async () => {},
  };
}
