// Finds quotes that were read as quoting but were probably meant as text. It looks only at batches in which the
// scanner met text after a closing quote or a row of several lines, so other text pays nothing.
import { CR, LF } from '../../ascii';
import { Row, rowAt, SPARE_ROWS } from '../../batch/row';
import { Window } from '../../batch/window';
import { BATCH_ROWS, STRAY_SWALLOWS_ROWS, STRAY_TEXT_AFTER } from '../../constants';
import { firstLane, lanesOf, VECTOR_BYTES } from '../../memory/span';
import { Dialect } from './dialect';

const QUOTED_DELIMITERS = memory.data((BATCH_ROWS + SPARE_ROWS) * 4, 16);

/** Where the scanner notes how many delimiters stood within quotes in the batch, before this row. */
export function quotedDelimitersBefore(row: Row): usize {
  return QUOTED_DELIMITERS + row.index * 4;
}

/** Whether each line that is not empty would be a row of the right width, were its quotes plain text. */
function isRowOnEachLine(dialect: Dialect, start: usize, end: usize): bool {
  const delimiterLanes = lanesOf(dialect.delimiter);
  const lfLanes = lanesOf(LF);
  const crLanes = lanesOf(CR);
  let lineStart = start;
  let fields: u32 = 1;
  for (let at = start; at < end; ) {
    const bytes = v128.load(at);
    const delimiters = i8x16.bitmask(i8x16.eq(bytes, delimiterLanes));
    const breaks = v128.or(i8x16.eq(bytes, lfLanes), i8x16.eq(bytes, crLanes));
    if (!v128.any_true(breaks)) {
      fields += popcnt(delimiters);
      at += VECTOR_BYTES;
      continue;
    }
    const length = firstLane(breaks);
    fields += popcnt(delimiters & ((1 << length) - 1));
    if (at + length > lineStart && fields !== dialect.width) return false;
    at += length + 1;
    lineStart = at;
    fields = 1;
  }
  return true;
}

/** The fields of the line that ends here, were its quotes plain text. Some line end stands before every row. */
function fieldsOfLineBefore(dialect: Dialect, end: usize): u32 {
  const delimiterLanes = lanesOf(dialect.delimiter);
  const lfLanes = lanesOf(LF);
  const crLanes = lanesOf(CR);
  let fields: u32 = 1;
  let at = end;
  while (true) {
    at -= VECTOR_BYTES;
    const bytes = v128.load(at);
    const delimiters = i8x16.bitmask(i8x16.eq(bytes, delimiterLanes));
    const breaks = i8x16.bitmask(v128.or(i8x16.eq(bytes, lfLanes), i8x16.eq(bytes, crLanes)));
    if (breaks) return fields + popcnt(delimiters >> (31 - clz(breaks)));
    fields += popcnt(delimiters);
  }
}

/** Whether a quoted field holds whole rows. Its last line is checked first, since that rules out most true texts. */
function swallowsRows(dialect: Dialect, row: Row, next: Row): bool {
  // With too few delimiters for two rows, there is no need to look at the text.
  const quoted = load<u32>(quotedDelimitersBefore(next)) - load<u32>(quotedDelimitersBefore(row));
  const delimiters = quoted + (<u32>(next.fields - row.fields) >> 2) - 1;
  if (delimiters < 2 * (dialect.width - 1)) return false;
  const end = load<usize>(next.fields - 4);
  return fieldsOfLineBefore(dialect, end) === dialect.width && isRowOnEachLine(dialect, row.start, next.start);
}

/** Notes the first such row in the window, among the `found` that were just split. */
export function noteStrayQuotes(window: Window, dialect: Dialect, found: u32): void {
  const hasLongRows = rowAt(found).line - window.line !== found && dialect.width > 1;
  if (!(window.trailer || hasLongRows) || window.strayQuotes) return;
  for (let index: u32 = 0; index < found; index++) {
    const row = rowAt(index);
    const next = rowAt(index + 1);
    if (window.trailer && window.trailer < next.start) window.strayQuotes = STRAY_TEXT_AFTER;
    else if (hasLongRows && next.line - row.line > 1 && swallowsRows(dialect, row, next))
      window.strayQuotes = STRAY_SWALLOWS_ROWS;
    else continue;
    window.strayLine = row.line;
    return;
  }
}
