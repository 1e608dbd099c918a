// The header of a sheet, or of rows given as arrays, found as in the CSV file that a spreadsheet would save of them.
import { advice, option } from '../base/advice.ts';
import { errorAt, type Origin } from '../base/errors.ts';
import type { Cell } from '../base/rows.ts';
import type { FileOptions } from '../job/schema.ts';
import { filledCount, HEADER_SEARCH_LINES, type LineReading, TOP_LINES } from './choose-header.ts';
import type { ReadRequest } from './format.ts';
import { settleHeader } from './header-doubt.ts';

/** As `ReadRequest.findHeader` asks. */
const GIVEN_ROWS = 100;

const widthOf = (rows: Cell[][]): number => Math.max(0, ...rows.map((cells) => cells.findLastIndex(Boolean) + 1));

function readingsOf(rows: Cell[][], skipped: number): LineReading[] {
  const top = rows.slice(skipped, skipped + TOP_LINES);
  const length = widthOf(top);
  return top
    .map((cells, at) => ({ line: skipped + at + 1, fields: Array.from({ length }, (_, index) => cells[index] ?? '') }))
    .filter(({ fields }) => filledCount(fields) > 0)
    .map((row, at, filled) => ({ ...row, followsBlank: at > 0 && row.line > filled[at - 1].line + 1 }));
}

export function findGridHeader(
  rows: Cell[][],
  { skipLines, columns }: FileOptions,
  names: string[],
  origin: Origin,
): ReturnType<ReadRequest['findHeader']> {
  if (columns) return { names: columns, firstRow: skipLines ?? 0 };
  // Empty rows at the top of a sheet do not count among the lines searched.
  const skipped = rows.findIndex((cells, at) => at >= (skipLines ?? 0) && cells.some((cell) => cell?.trim()));
  if (skipped < 0) {
    const problem = advice`there is no header, and no row. Check the file and its ${option('sheet')}.`;
    // Only the top of a long sheet is given, and its table may stand lower down.
    throw errorAt(rows.length < GIVEN_ROWS ? 'empty_file' : 'invalid_file', origin, problem);
  }
  const lastLine = skipped + (skipLines === undefined ? HEADER_SEARCH_LINES : 1);
  const lines = readingsOf(rows, skipped).map((reading) => [reading]);
  const { line } = settleHeader(lines, { names, lastLine, origin });
  // Empty cells at the end of the header are columns where rows use them.
  const used = widthOf(rows.slice(line - 1, skipped + GIVEN_ROWS));
  return { names: Array.from(rows[line - 1].slice(0, used), (cell) => cell ?? ''), firstRow: line };
}
