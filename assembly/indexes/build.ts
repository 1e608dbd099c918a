// Puts a batch of reference rows into a table. The rows come from a scanner, or are the entries of another table.
import { cellOf, clearBookmarks } from '../batch/column';
import { matchesOf, matchOf, Redirect, Row, rowAt, SELECTION, selectRows } from '../batch/row';
import { BATCH_ROWS, CELL_MARK } from '../constants';
import { buildKeys, KeyPart } from '../keys/keys';
import { appendCanonical, infinityOf } from '../keys/normalizer';
import { trimWhiteSpace } from '../keys/trim';
import { Buffer } from '../memory/buffer';
import { hasMark, textOf, withoutMark } from '../memory/cell';
import { Bytes, endOf, lengthOf, NO_BYTES, Span, spanBetween, startOf } from '../memory/span';
import { Entry } from './entry';
import { findAll, probeAt } from './probe';
import { Table } from './table';
import { linkEntry, linkedEntry } from './word';

const ONLY_SLOTS = memory.data(BATCH_ROWS * 8, 16);
/** For each row of the batch, what `numberRows` gave it. */
const NUMBERS = memory.data(BATCH_ROWS * 4, 16);
const values = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const original = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

@unmanaged
export class Builder {
  key: KeyPart | null;
  /**
   * The values to add, and the key as it was written, which is left out if no rule changes it. Neither is normalized.
   */
  values: KeyPart | null;
  original: KeyPart | null;
  /** The bounds of a range, which only have to parse. */
  bounds: KeyPart | null;
  /** For a row with neither a bound nor a key, such as a footnote. */
  onNoBounds: Redirect | null;
  /** Whether every row that has no bound is left out. */
  skipsNoBounds: bool;
  /** If set, rows whose key is not in here are left out. */
  onlyKeys: Table | null;
  /** An entry's line is what `numberRows` gave its row. */
  isNumbered: bool;
}

function packValues(table: Table, parts: KeyPart | null, row: Row): Span {
  values.clear();
  for (let part = parts; part; part = part!.next) {
    const cell = part.column.cell(row);
    if (hasMark(cell)) table.hasMarks = true;
    values.appendByte(CELL_MARK);
    values.append(cell);
  }
  return values.contents;
}

function packOriginal(parts: KeyPart | null, row: Row): Span {
  original.clear();
  for (let part = parts; part; part = part!.next) {
    original.appendByte(CELL_MARK);
    original.append(withoutMark(part.column.cell(row)));
  }
  return original.contents;
}

function checkBounds(bounds: KeyPart | null, row: Row): void {
  for (let part = bounds; part && !row.redirect; part = part!.next) {
    const cell = cellOf(part.column, row);
    original.clear();
    const isBound = appendCanonical(part.normalizer, original, cell) || infinityOf(part.normalizer, cell) !== 0;
    if (!isBound) row.redirect = part.onInvalid;
  }
}

function areBlank(parts: KeyPart | null, row: Row): bool {
  for (let part = parts; part; part = part!.next) {
    if (lengthOf(trimWhiteSpace(textOf(cellOf(part.column, row))))) return false;
  }
  return true;
}

/**
 * Gives each row a number that no other row of the reference has. That is `base` plus its line, or else one more than
 * `last`, since JSON may have many rows on a line. Gives the highest number so far.
 */
export function numberRows(base: u32, last: u32, rowCount: u32): u32 {
  let number = last;
  for (let i: u32 = 0; i < rowCount; i++) {
    number = max(base + rowAt(i).line, number + 1);
    store<u32>(NUMBERS + i * 4, number);
  }
  return number;
}

export function numberOfRow(row: Row): u32 {
  return load<u32>(NUMBERS + row.index * 4);
}

/** Gives the first row that is redirected, if any: in a reference, that ends the build. */
export function buildBatch(builder: Builder, table: Table, rowCount: u32): Row | null {
  const selected = selectRows(rowCount);
  if (builder.bounds) for (let i: u32 = 0; i < rowCount; i++) checkBounds(builder.bounds, rowAt(i));
  const count = buildKeys(builder.key, SELECTION, selected);
  for (let i: u32 = 0; i < rowCount; i++) if (rowAt(i).redirect) return rowAt(i);

  const onlyKeys = builder.onlyKeys;
  if (onlyKeys) findAll(onlyKeys, count);
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    if (onlyKeys && !probe.entry) continue;
    if (builder.skipsNoBounds && areBlank(builder.bounds, probe.row)) continue;
    if (builder.onNoBounds && areBlank(builder.bounds, probe.row) && areBlank(builder.key, probe.row)) {
      probe.row.redirect = builder.onNoBounds;
      return probe.row;
    }
    const asWritten = builder.original ? packOriginal(builder.original, probe.row) : probe.key;
    const differs = builder.original !== null && !Bytes.equal(asWritten, probe.key);
    const line = builder.isNumbered ? numberOfRow(probe.row) : probe.row.line;
    table.add(probe.key, packValues(table, builder.values, probe.row), differs ? asWritten : NO_BYTES, line);
  }
  return null;
}

/** Makes a batch of the entries from `start` on, each as its row's match in lookup 0. Gives their number. */
export function entriesAsBatch(start: Entry): u32 {
  let count: u32 = 0;
  for (let entry: Entry | null = start; entry && count < <u32>BATCH_ROWS; entry = entry.next) {
    store<Entry>(matchesOf(0) + count * 4, entry);
    rowAt(count).line = entry.line;
    rowAt(count++).redirect = null;
  }
  clearBookmarks();
  return count;
}

/**
 * Links each entry of `wanted` to the first entry of the batch that has its key under `key`. It finds
 * near misses for a few keys without building a second large table. A key of one part is put into the row's first slot,
 * so that the fast loop of quick-keys.ts can read it.
 */
export function searchBatch(key: KeyPart, wanted: Table, rowCount: u32): void {
  for (let i: u32 = 0; i < rowCount; i++) {
    const original = matchOf(0, rowAt(i))!.original;
    rowAt(i).fields = ONLY_SLOTS + i * 8;
    rowAt(i).setSlot(0, spanBetween(startOf(original) + 1, endOf(original)));
  }
  const count = buildKeys(key, SELECTION, selectRows(rowCount));
  findAll(wanted, count);
  for (let i: u32 = 0; i < count; i++) {
    const hit = probeAt(i).entry;
    if (hit && !linkedEntry(hit)) linkEntry(hit, matchOf(0, probeAt(i).row));
  }
}
