// Several keys in one cell. The batch is probed in rounds, first with each row's first key, then with its second, so
// every round is as fast as a plain probe. The cursors of a row's keys are then linked into one.
import { byteAt } from '../ascii';
import { Column, cellOf, setPart } from '../batch/column';
import { listedRow, Row } from '../batch/row';
import { BATCH_ROWS, CELL_MARK } from '../constants';
import { appendElements } from '../formats/json/text';
import { CURSOR_BYTES, Cursor, copyCursor, cursorAt } from '../indexes/cursor';
import { probeAt } from '../indexes/probe';
import { findOrAddEntry, freeTable, newTable, Table } from '../indexes/table';
import { countOnce } from '../indexes/word';
import { KeyPart } from '../keys/keys';
import { appendCanonical } from '../keys/normalizer';
import { findMark } from '../keys/steps';
import { trimWhiteSpace } from '../keys/trim';
import { Buffer } from '../memory/buffer';
import { textOf } from '../memory/cell';
import { Bytes, lengthOf, Span, spanBetween } from '../memory/span';

const PROGRESS_BYTES: u32 = 20;
const PROGRESS = memory.data(BATCH_ROWS * PROGRESS_BYTES, 16);
/** The rows that have a key in this round. */
export const ROUND_ROWS = memory.data(BATCH_ROWS * 4, 16);

const cells = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const scratch = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** For one row: the rest of its cell in `cells`, and the numbers, from 1, of its first and last cursor. */
@unmanaged
class Progress {
  at: u32;
  end: u32;
  first: u32;
  last: u32;
  /** Its keys that have found nothing. */
  unmatched: u32;
}

/**
 * As a Buffer, it holds the cursors of the batch. They belong to the run, since a held batch reads them after an await.
 */
@unmanaged
export class Splitter extends Buffer {
  separator: Span;
  cell: Column;
  /** The part of the key that reads each piece of the cell. */
  part: KeyPart;
  /** The keys that have matched so far, each with its row. */
  seen: Table | null;
  /** In the last batch: the keys that found nothing, in rows where another key matched. */
  unmatchedParts: u32;
}

function progressOf(row: Row): Progress {
  return changetype<Progress>(PROGRESS + row.index * PROGRESS_BYTES);
}

function cursorOf(splitter: Splitter, number: u32): Cursor {
  return changetype<Cursor>(splitter.start + (number - 1) * CURSOR_BYTES);
}

export function releaseSplitter(splitter: Splitter): void {
  if (splitter.seen) freeTable(splitter.seen!);
  splitter.seen = null;
  splitter.release();
}

export function beginSplit(splitter: Splitter, rows: usize, rowCount: u32): void {
  releaseSplitter(splitter);
  cells.clear();
  memory.copy(ROUND_ROWS, rows, rowCount * 4);
  for (let i: u32 = 0; i < rowCount; i++) {
    const progress = progressOf(listedRow(rows, i));
    progress.at = cells.length;
    const cell = cellOf(splitter.cell, listedRow(rows, i));
    if (!appendElements(cells, cell)) cells.append(textOf(cell));
    progress.end = cells.length;
    progress.first = 0;
    progress.unmatched = 0;
  }
}

/** The next piece that is not blank, or none. */
function takePart(splitter: Splitter, progress: Progress): Span {
  while (progress.at < progress.end) {
    const start = cells.start + progress.at;
    const limit = cells.start + progress.end;
    // An element of an array is one key, even if it holds the separator.
    const isElement = byteAt(start) === <u32>CELL_MARK;
    const end = isElement ? Bytes.find(start + 1, limit, CELL_MARK) : findMark(start, limit, splitter.separator);
    progress.at += <u32>(end - start) + (isElement ? 0 : lengthOf(splitter.separator));
    const part = trimWhiteSpace(spanBetween(start + <usize>isElement, end));
    if (lengthOf(part)) return part;
  }
  return 0;
}

/** Gives each row of the last round its next key, and leaves in ROUND_ROWS those that have one. */
export function nextRound(splitter: Splitter, rowCount: u32): u32 {
  let count: u32 = 0;
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = listedRow(ROUND_ROWS, i);
    const part = row.redirect ? <Span>0 : takePart(splitter, progressOf(row));
    if (!part) continue;
    setPart(row, part);
    progressOf(row).unmatched++;
    store<Row>(ROUND_ROWS + count++ * 4, row);
  }
  return count;
}

function isRepeat(splitter: Splitter, row: Row): bool {
  scratch.clear();
  scratch.appendWord(row.index);
  appendCanonical(splitter.part.normalizer, scratch, cellOf(splitter.part.column, row));
  if (!splitter.seen) splitter.seen = newTable();
  return countOnce(findOrAddEntry(splitter.seen!, scratch.contents, 0, 0)) > 0;
}

/**
 * Keeps the cursors of the probes that matched. Until `endSplit`, `following` holds a number, since the buffer may
 * move.
 */
export function keepRound(splitter: Splitter, probeCount: u32): void {
  for (let i: u32 = 0; i < probeCount; i++) {
    const row = probeAt(i).row;
    if (!probeAt(i).entry) continue;
    progressOf(row).unmatched--;
    if (isRepeat(splitter, row)) continue;
    copyCursor(changetype<Cursor>(splitter.reserve(CURSOR_BYTES)), cursorAt(i));
    splitter.end += CURSOR_BYTES;
    const number = splitter.length / CURSOR_BYTES;
    const progress = progressOf(row);
    if (progress.first) cursorOf(splitter, progress.last).following = changetype<Cursor>(number);
    else progress.first = number;
    progress.last = number;
  }
}

/** Makes a probe, and its cursor, for each listed row that was not redirected. Gives their number. */
export function endSplit(splitter: Splitter, rows: usize, rowCount: u32, takesLast: bool): u32 {
  for (let number: u32 = 1; number <= splitter.length / CURSOR_BYTES; number++) {
    const cursor = cursorOf(splitter, number);
    if (cursor.following) cursor.following = cursorOf(splitter, changetype<u32>(cursor.following));
  }
  let count: u32 = 0;
  splitter.unmatchedParts = 0;
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = listedRow(rows, i);
    if (row.redirect) continue;
    const progress = progressOf(row);
    if (progress.first) copyCursor(cursorAt(count), cursorOf(splitter, takesLast ? progress.last : progress.first));
    if (progress.first) splitter.unmatchedParts += progress.unmatched;
    probeAt(count).entry = progress.first ? cursorAt(count).entry : null;
    probeAt(count).row = row;
    probeAt(count++).hasNull = false;
  }
  return count;
}
