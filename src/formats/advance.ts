import { errorAt, nameOf, type RowmatchError } from '../errors.ts';
import { type Pointer, ROW } from '../kernel/exports.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Warning } from '../report.ts';
import { counted } from '../wording.ts';
import { lineOfConverted } from './converted.ts';
import { faultError, type ScanRequest, scanSlice } from './delimited/scan.ts';
import type { OpenTable } from './table.ts';

export function isAtEnd({ backlog }: OpenTable): boolean {
  return backlog.isLast && backlog.length === 0;
}

/** Scans a slice of a table and uses it up. Gives the number of rows, or undefined if more text must come first. */
export function advance(kernel: Kernel, table: OpenTable, request: ScanRequest): number | undefined {
  const scanned = scanSlice(kernel, table.backlog, { offset: 0, line: table.line }, request);
  if (scanned.fault) {
    const line = table.dialect.isConverted ? lineOfConverted(table.backlog.peek()) : table.line;
    throw faultError(scanned.fault, table.origin, line, table.text?.encoding);
  }
  if (scanned.offset === 0) return undefined;
  table.backlog.drop(scanned.offset);
  table.line = scanned.line;
  table.blankLines += scanned.blankLines;
  if (scanned.shortRows > 0) {
    table.shortRows ??= { count: 0, firstLine: scanned.firstShortLine };
    table.shortRows.count += scanned.shortRows;
  }
  return scanned.rows;
}

/** What reading the whole table turned up. */
export function warningsOf({ warnings, shortRows, origin }: OpenTable): Warning[] {
  if (!shortRows) return warnings;
  const rows = `${counted(shortRows.count, 'row')} of ${nameOf(origin)}, the first on line ${shortRows.firstLine},`;
  return [...warnings, { code: 'short_rows', message: `${rows} had fewer fields than the header and got empty ones.` }];
}

export function surplusError(kernel: Kernel, { origin, columns }: OpenTable, row: Pointer): RowmatchError {
  const counts = `${counted(kernel.word(row, ROW.fieldCount), 'field')}, but there ${columns.length === 1 ? 'is' : 'are'} ${counted(columns.length, 'column')}`;
  const setAside = origin.source === 'input' ? ', or set such rows aside with `onBadRow: "error-output"`' : '';
  const problem = `the row has ${counts}. Quote the value that holds the delimiter, or check \`delimiter\`${setAside}.`;
  return errorAt('field_count', { ...origin, line: kernel.word(row, ROW.line) }, problem);
}
