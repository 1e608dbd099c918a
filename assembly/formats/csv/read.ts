// Turns staged text into a batch of rows: whole, well encoded, not blank, and checked against the header's width.
import { byteAt, CR, LF, QUOTE, SPACE, TAB } from '../../ascii';
import { Row, rowAt } from '../../batch/row';
import { firstMalformed } from '../../batch/utf8';
import { openWindow, Window } from '../../batch/window';
import {
  FAULT_ENCODING,
  FAULT_LONG_ROW,
  FAULT_NONE,
  FAULT_WIDE_ROW,
  MAX_COLUMNS,
  MAX_ROW_BYTES,
} from '../../constants';
import { Dialect } from './dialect';
import { splitRows } from './split';
import { noteStrayQuotes } from './stray';

/** Like `openWindow`, but the text then ends with a whole line end, or with none. */
export function openCsv(window: Window, length: u32, line: u32, isLast: bool): void {
  const last = window.textStart + length - 1;
  let whole = length;
  // A CR at the end may be half of a CRLF, so it waits for the next byte.
  if (!isLast && byteAt(last) === CR) whole--;
  if (isLast && byteAt(last) !== LF && byteAt(last) !== CR) store<u8>(window.textStart + whole++, LF);
  openWindow(window, whole, line, isLast);
}

/** Passes white space, delimiters and perhaps quoted blanks, and gives the address of the first value, or `end`. */
function skipBlanks(window: Window, dialect: Dialect, start: usize, end: usize, passesQuotes: bool): usize {
  let at = start;
  for (; at < end; at++) {
    const byte = byteAt(at);
    if (byte === QUOTE && passesQuotes && dialect.hasQuotes && dialect.startsField(at)) {
      let closing = at + 1;
      while (byteAt(closing) === SPACE || byteAt(closing) === TAB) closing++;
      if (closing >= window.textEnd && !window.isLast) return end;
      if (byteAt(closing) !== QUOTE || byteAt(closing + 1) === QUOTE) break;
      at = closing;
    } else if (byte !== SPACE && byte !== TAB && byte !== dialect.delimiter && byte !== LF && byte !== CR) break;
  }
  return min(at, end);
}

function hasValueAfter(window: Window, dialect: Dialect, at: usize): bool {
  if (window.nextValue <= at) window.nextValue = skipBlanks(window, dialect, at, window.textEnd, false);
  return window.nextValue < window.textEnd;
}

function fitToWidth(window: Window, dialect: Dialect, row: Row): void {
  if (row.fieldCount < dialect.width) {
    if (window.shortRows++ === 0) window.firstShortLine = row.line;
    return;
  }
  const textEnd = row.end;
  row.end = row.endOfField(dialect.width - 1);
  if (skipBlanks(window, dialect, row.end, textEnd, true) < textEnd) row.redirect = window.onSurplus;
}

function limitFault(row: Row): i32 {
  if (row.fieldCount > <u32>MAX_COLUMNS) return FAULT_WIDE_ROW;
  return row.end - row.start > <usize>MAX_ROW_BYTES ? FAULT_LONG_ROW : FAULT_NONE;
}

/** Finishes the leading rows that are plainly not blank and have the header's width, and gives their number. */
function finishRegularRows(window: Window, dialect: Dialect, found: u32): u32 {
  if (rowAt(found).start - window.cursor > <usize>MAX_ROW_BYTES) return 0;
  const width = dialect.width;
  const delimiter = dialect.delimiter;
  for (let index: u32 = 0; index < found; index++) {
    const row = rowAt(index);
    const nextEnds = rowAt(index + 1).fields;
    if (nextEnds - row.fields !== width << 2) return index;
    const end = load<usize>(nextEnds - 4);
    let byte = byteAt(row.start);
    if (byte === QUOTE) byte = byteAt(row.start + 1);
    if (byte === delimiter) byte = byteAt(end - 1);
    if (byte <= QUOTE || byte === delimiter) return index;
    row.fieldCount = width;
    row.end = end;
    row.redirect = null;
  }
  return found;
}

/**
 * Reads up to `wanted` rows from the cursor, moves it past them and gives their number. A fault is reported only when
 * its row is the next one, so errors come in file order whatever the size of the chunks.
 */
export function readCsv(window: Window, dialect: Dialect, wanted: u32): u32 {
  window.fault = FAULT_NONE;
  const found = min(wanted, splitRows(window, dialect, wanted));
  noteStrayQuotes(window, dialect, found);
  const malformed = firstMalformed(window.cursor, rowAt(found).start);
  const width = dialect.width;
  const skipsBlanks = width !== 0;
  let kept = skipsBlanks && malformed >= rowAt(found).start ? finishRegularRows(window, dialect, found) : 0;
  let index = kept;
  for (; index < found; index++) {
    const split = rowAt(index);
    const nextEnds = rowAt(index + 1).fields;
    const row = rowAt(kept);
    row.start = split.start;
    row.line = split.line;
    row.fieldCount = <u32>(nextEnds - split.fields) >> 2;
    row.fields = split.fields;
    row.end = load<usize>(nextEnds - 4);
    row.redirect = null;

    const fault = malformed <= row.end ? FAULT_ENCODING : limitFault(row);
    if (fault !== FAULT_NONE) {
      if (index === 0) window.fault = fault;
      break;
    }
    const firstByte = byteAt(row.start);
    const mayBeBlank = firstByte <= QUOTE || firstByte === dialect.delimiter;
    // In one column, "" is how a row with an empty value is told from a blank line.
    if (mayBeBlank && skipsBlanks && skipBlanks(window, dialect, row.start, row.end, width !== 1) === row.end) {
      const isRow = width === 1 && hasValueAfter(window, dialect, row.end);
      if (!isRow && width === 1 && !window.isLast) break;
      if (!isRow) {
        window.blankLines++;
        continue;
      }
    }
    if (row.fieldCount !== width && width !== 0) fitToWidth(window, dialect, row);
    kept++;
  }
  window.cursor = rowAt(index).start;
  window.line = rowAt(index).line;
  return kept;
}
