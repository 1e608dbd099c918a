// Splits text into rows and fields, a block of 64 bytes at a step, with no branch on any single byte.
// It always starts at the start of a row, so nothing is carried between calls: a row cut by the end of the text is
// scanned again when more has come.
import { byteAt, CR, CRLF, LF, QUOTE } from '../../ascii';
import { ROW_BYTES, ROWS, Row, rowAt } from '../../batch/row';
import { BATCH_FIELDS, BLOCK_BYTES, Window } from '../../batch/window';
import { FAULT_UNCLOSED_QUOTE, FAULT_WIDE_ROW } from '../../constants';
import { lanesOf } from '../../memory/span';
import { Block, bitsBelowLowest, runawayQuotes, withoutStrayQuotes } from './block';
import { Dialect } from './dialect';
import { splitPlainRows } from './split-plain';
import { quotedDelimitersBefore } from './stray';

/** Goes on from `first`, and gives the number of rows in the batch. */
function splitAnyRows(window: Window, dialect: Dialect, first: Row, wanted: u32): u32 {
  const delimiterLanes = lanesOf(dialect.delimiter);
  const lfLanes = lanesOf(LF);
  const crLanes = lanesOf(CR);
  const quoteLanes = lanesOf(QUOTE);
  const end = window.textEnd;
  const rowLimit = ROWS + wanted * ROW_BYTES;
  const fieldLimit = window.fields + BATCH_FIELDS * 4;

  let row = changetype<usize>(first);
  let fieldEnds = first.fields;
  let line = first.line;
  let quoted: u32 = 0;
  store<u32>(quotedDelimitersBefore(first), 0);
  // What the block before ended in: all ones inside quotes; 1 after a closing quote; 1 after a CR.
  let wasInside: u64 = 0;
  let justClosed: u64 = 0;
  let afterCr: u64 = 0;
  let runaway: u64 = 0;
  // Each block writes as many entries as the fullest so far. The spare ones cost less than a mispredicted loop.
  let mostFields: u32 = 0;
  let mostRows: u32 = 0;

  for (let block = first.start; block < end && row < rowLimit && fieldEnds < fieldLimit; block += BLOCK_BYTES) {
    const a = v128.load(block, 0);
    const b = v128.load(block, 16);
    const c = v128.load(block, 32);
    const d = v128.load(block, 48);
    const delimiters = Block.maskOf(a, b, c, d, delimiterLanes);
    const lfs = Block.maskOf(a, b, c, d, lfLanes);
    const crs: u64 = Block.holds(a, b, c, d, crLanes) ? Block.maskOf(a, b, c, d, crLanes) : 0;
    const lineEnds = crs | (lfs & ~((crs << 1) | afterCr));
    afterCr = crs >> 63;
    let separators = delimiters | lineEnds;

    if ((wasInside | justClosed) !== 0 || (Block.holds(a, b, c, d, quoteLanes) && dialect.hasQuotes)) {
      let quotes = Block.maskOf(a, b, c, d, quoteLanes);
      // In the middle of a long quoted text, no field ends.
      if (!(quotes | ~wasInside)) {
        line += <u32>popcnt(lineEnds);
        quoted += <u32>popcnt(delimiters);
        continue;
      }
      const boundaries = delimiters | lfs | crs;
      let inside = Block.insideOf(quotes) ^ wasInside;
      const fieldStarts = (boundaries << 1) | <u64>dialect.isBoundary(byteAt(block - 1));
      if (quotes & inside & ~(fieldStarts | (quotes << 1) | justClosed)) {
        const isAllText = ((quotes & fieldStarts) | wasInside | justClosed | <u64>dialect.isSpaced) === 0;
        quotes = isAllText ? 0 : withoutStrayQuotes(dialect, block, quotes, wasInside !== 0, justClosed);
        inside = Block.insideOf(quotes) ^ wasInside;
      }
      separators &= ~inside;
      const closing = quotes & ~inside;
      const trailers = ((closing << 1) | justClosed) & ~(boundaries | quotes);
      if (trailers) {
        if (!window.trailer) window.trailer = block + <usize>ctz(trailers);
        const lastSeparator = fieldEnds === window.fields ? window.cursor - 1 : load<usize>(fieldEnds - 4);
        runaway = runawayQuotes(block, trailers, separators, lastSeparator);
        if (runaway && block + <usize>ctz(runaway) >= end) runaway = 0;
        separators &= bitsBelowLowest(runaway);
      }
      wasInside = <u64>(<i64>inside >> 63);
      justClosed = closing >> 63;
    }

    let rowEnds = separators & lineEnds;
    const fieldCount = <u32>popcnt(separators);
    const rowCount = <u32>popcnt(rowEnds);
    if (fieldCount > mostFields) mostFields = fieldCount;
    if (rowCount > mostRows) mostRows = rowCount;
    Block.flatten(fieldEnds, block, separators, mostFields);
    for (let nth: u32 = 1; nth <= mostRows; nth++, rowEnds &= rowEnds - 1) {
      const upToEnd = rowEnds ^ (rowEnds - 1);
      const rowEnd = block + <usize>ctz(rowEnds);
      const next = changetype<Row>(row + nth * ROW_BYTES);
      next.start = rowEnd + 1 + <usize>(<u32>load<u16>(rowEnd) === CRLF);
      next.fields = fieldEnds + ((<usize>popcnt(separators & upToEnd)) << 2);
      store<u32>(quotedDelimitersBefore(next), quoted + <u32>popcnt(delimiters & ~separators & upToEnd));
      next.line = line + <u32>popcnt(lineEnds & upToEnd);
    }
    row += rowCount * ROW_BYTES;
    fieldEnds += fieldCount << 2;
    line += <u32>popcnt(lineEnds);
    quoted += <u32>popcnt(delimiters & ~separators);
    if (runaway) break;
  }

  if (row === ROWS) {
    if (fieldEnds >= fieldLimit) window.fault = FAULT_WIDE_ROW;
    else if (runaway || (wasInside && window.isLast)) window.fault = FAULT_UNCLOSED_QUOTE;
  }
  return <u32>(row - ROWS) / ROW_BYTES;
}

/**
 * Fills `start`, `fieldEnds` and `line` of the rows from the cursor on, and of the row after them, and gives their
 * number: about `wanted` if there are that many. With none, `window.fault` may say why.
 */
export function splitRows(window: Window, dialect: Dialect, wanted: u32): u32 {
  const first = rowAt(0);
  first.start = window.cursor;
  first.fields = window.fields;
  first.line = window.line;
  window.trailer = 0;
  return splitAnyRows(window, dialect, splitPlainRows(window, dialect.delimiter, wanted), wanted);
}
