// Columns in and out as Arrow lays out text: a bitmap of the rows that are not NULL, offsets, and bytes. Every format
// that the kernel does not parse or write itself crosses this way, and only with the columns that it must.
import { byteAt } from '../ascii';
import { Column, cellOf, NEAR_VALUES } from '../batch/column';
import { listedRow, matchOf, routedCount, routedRows, rowAt } from '../batch/row';
import { firstMalformed } from '../batch/utf8';
import { Window } from '../batch/window';
import { BATCH_ROWS, COLUMN_VALUE, REPEAT_SLOT_BYTES } from '../constants';
import { isContinuation } from '../keys/trim';
import { Buffer } from '../memory/buffer';
import { Cells, emptyText, hasMark, NULL_CELL, textOf } from '../memory/cell';
import { endOf, GOLDEN_RATIO, lengthOf, Span, spanOf, startOf } from '../memory/span';

const VALIDITY = memory.data(BATCH_ROWS / 8, 16);
const OFFSETS = memory.data((BATCH_ROWS + 1) * 4, 16);
const SLOTS_OF_ROWS = memory.data(BATCH_ROWS * 4, 16);
/** How far the check of UTF-8 looks back. */
const LOOKBACK_BYTES: u32 = 4;
const gathered = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** What `gatherText` made. It lasts until the next call. */
@unmanaged
export class Vector {
  validity: usize;
  offsets: usize;
  bytes: usize;
}

const vector = changetype<Vector>(memory.data(offsetof<Vector>(), 16));

/** Starts a batch whose slots are all NULL. Its lines are the words at `lines`, or with 0 count on from `firstLine`. */
export function beginVectorRows(window: Window, count: u32, firstLine: u32, lines: usize): void {
  const rowBytes = window.slotCount * 8;
  memory.fill(window.fields, 0, count * rowBytes);
  for (let i: u32 = 0; i < count; i++) {
    const row = rowAt(i);
    row.start = 0;
    row.end = 0;
    row.fields = window.fields + i * rowBytes;
    row.line = lines ? load<u32>(lines + i * 4) : firstLine + i;
    row.redirect = null;
  }
}

/** Points one slot of each row at its bytes. The first offset stands for `bytes`. `validity` may be 0. */
export function readVector(slot: u32, count: u32, validity: usize, firstBit: u32, offsets: usize, bytes: usize): void {
  const origin = bytes - load<u32>(offsets);
  for (let i: u32 = 0; i < count; i++) {
    const bit = firstBit + i;
    if (validity && !((byteAt(validity + (bit >> 3)) >> (bit & 7)) & 1)) continue;
    const start = load<u32>(offsets + i * 4);
    const length = load<u32>(offsets + i * 4, 4) - start;
    rowAt(i).setSlot(slot, length ? spanOf(origin + start, length) : emptyText());
    // A row's size bounds how often it is copied into one batch.
    rowAt(i).end += length;
  }
}

function isWellFormed(text: Span): bool {
  gathered.clear();
  store<u32>(gathered.reserve(LOOKBACK_BYTES), 0);
  gathered.end += LOOKBACK_BYTES;
  gathered.append(text);
  gathered.appendByte(0);
  return firstMalformed(gathered.start + LOOKBACK_BYTES, gathered.end) >= gathered.end;
}

/** The first row whose slot is not UTF-8, or `count`. `bytes` are those of the whole vector. */
export function firstMalformedSlot(slot: u32, count: u32, bytes: Span): u32 {
  // The bytes of a NULL may be anything, so a fault in the whole only says that each cell needs a look.
  const isWhole = isWellFormed(bytes);
  for (let i: u32 = 0; i < count; i++) {
    const cell = rowAt(i).slot(slot);
    if (!cell || cell === emptyText()) continue;
    const isCut = isContinuation(startOf(cell)) || (endOf(cell) < endOf(bytes) && isContinuation(endOf(cell)));
    if ((isCut || !isWhole) && !isWellFormed(cell)) return i;
  }
  return count;
}

/** One column of a match list. With `keepsMarks`, a value whose type is not its column's starts with its mark. */
export function gatherText(column: Column, route: i32, keepsMarks: bool): Vector {
  const count = routedCount(route);
  memory.fill(VALIDITY, 0, (count + 7) >> 3);
  gathered.clear();
  // The usual added value is found with no call.
  const isPlainValue = column.kind === COLUMN_VALUE && !column.cuts && column.index < NEAR_VALUES;
  for (let i: u32 = 0; i < count; i++) {
    const row = listedRow(routedRows(route), i);
    const entry = isPlainValue ? matchOf(column.lookup, row) : null;
    const cell = (entry ? Cells.at(entry.values, column.index) : NULL_CELL) || cellOf(column, row);
    store<u8>(VALIDITY + (i >> 3), byteAt(VALIDITY + (i >> 3)) | ((<u32>(lengthOf(cell) !== 0)) << (i & 7)));
    gathered.append(keepsMarks && hasMark(cell) ? cell : textOf(cell));
    store<u32>(OFFSETS + i * 4, gathered.length, 4);
  }
  vector.validity = VALIDITY;
  vector.offsets = OFFSETS;
  vector.bytes = gathered.start;
  return vector;
}

/** For each row of a match list, a word: its index in the batch as it was read. */
export function gatherRows(route: i32, hasCopies: bool): usize {
  const count = routedCount(route);
  gathered.clear();
  const words = gathered.reserve(count * 4);
  for (let i: u32 = 0; i < count; i++) {
    const row = listedRow(routedRows(route), i);
    store<u32>(words + i * 4, hasCopies ? row.number : row.index);
  }
  return words;
}

/** For each row of a match list, a byte: 1 if one of the first `lookups` missed it. */
export function gatherMisses(route: i32, lookups: u32): usize {
  const count = routedCount(route);
  gathered.clear();
  const flags = gathered.reserve(count);
  memory.fill(flags, 0, count);
  for (let lookup: u32 = 0; lookup < lookups; lookup++)
    for (let i: u32 = 0; i < count; i++)
      store<u8>(flags + i, byteAt(flags + i) | u32(matchOf(lookup, listedRow(routedRows(route), i)) === null));
  return flags;
}

/** Up to 16 bytes, inverted and then padded with zeros. No cell has the byte 0xff, so this also tells its length. */
function inverted(start: usize, length: i32): v128 {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.andnot(i8x16.lt_s(lanes, i8x16.splat(<i8>length)), v128.load(start));
}

function mix(hash: u64, bytes: v128): u64 {
  const low = (hash ^ i64x2.extract_lane(bytes, 0)) * GOLDEN_RATIO;
  return (rotl(low, 32) ^ i64x2.extract_lane(bytes, 1)) * GOLDEN_RATIO;
}

/**
 * Empties the values of a gathered vector that the host has decoded before. `slots` is a direct-mapped cache of their
 * bytes, and the host keeps the decoded value of each slot. Both go through the rows in order, so they agree even when
 * a slot changes hands within a batch.
 *
 * Gives a word for each row: for a repeat its slot, and otherwise the complement of the slot that it now takes. Empty
 * and long values take slot `slotCount`, which never repeats.
 */
export function dropRepeats(offsets: usize, bytes: usize, count: u32, slots: usize, slotCount: u32): usize {
  let start = bytes;
  let kept = bytes;
  for (let i: u32 = 0; i < count; i++) {
    const length = <u32>(bytes + load<u32>(offsets + i * 4, 4) - start);
    let slot = slotCount;
    let isRepeat = false;
    if (length && length <= <u32>REPEAT_SLOT_BYTES) {
      const low = inverted(start, length);
      const high = inverted(start + 16, length - 16);
      slot = <u32>(((mix(mix(0, low), high) >> 32) * slotCount) >> 32);
      const held = slots + slot * REPEAT_SLOT_BYTES;
      isRepeat = !v128.any_true(v128.or(v128.xor(low, v128.load(held)), v128.xor(high, v128.load(held, 16))));
      v128.store(held, low);
      v128.store(held, high, 16);
    }
    if (!isRepeat) {
      if (kept !== start) memory.copy(kept, start, length);
      kept += length;
    }
    start += length;
    store<u32>(offsets + i * 4, <u32>(kept - bytes), 4);
    store<u32>(SLOTS_OF_ROWS + i * 4, isRepeat ? slot : ~slot);
  }
  return SLOTS_OF_ROWS;
}
