// The part of a table that the host has copied in, and how far reading has come in it. Rows point into it.
//
//   | line ends | the bytes | zeros | the rows' fields |
//
// Each scan has a window of its own, so a row with many matches can wait for its output while other runs go on.
import { LF } from '../ascii';
import { MAX_COLUMNS } from '../constants';
import { Buffer } from '../memory/buffer';
import { Redirect } from './row';

/** Scanners take this many bytes at a step. */
export const BLOCK_BYTES: u32 = 64;
/** A batch ends at this many fields. That is more than a row may have, so one row that fills a batch is too wide. */
export const BATCH_FIELDS: u32 = 2 * MAX_COLUMNS;
/** The scanner of delimited text may overshoot by two blocks. */
const FIELD_BYTES: u32 = (BATCH_FIELDS + 2 * BLOCK_BYTES) * 4;
/** Scanners look a few bytes back. */
const MARGIN_BYTES: u32 = 16;

/** The memory of the last window that was closed, so that runs which take turns share it. */
const spare = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

@unmanaged
export class Window extends Buffer {
  /** For a row with fields or members that no column takes. */
  onSurplus: Redirect | null;
  /** How many spans each row has, where rows are not delimited text. */
  slotCount: u32;
  textStart: usize;
  fields: usize;
  // `openWindow` clears all the fields below.
  textEnd: usize;
  /** Where the next row starts, and its line. */
  cursor: usize;
  line: u32;
  /** No text follows this. */
  isLast: bool;
  /** Why the row at the cursor cannot be read. */
  fault: i32;

  // For delimited text. The counts start at each opening.
  blankLines: u32;
  shortRows: u32;
  firstShortLine: u32;
  /** What is odd about the quotes of the first row that has stray ones, and its line. */
  strayQuotes: i32;
  strayLine: u32;
  /** The first text after a closing quote that the last split met, or 0. */
  trailer: usize;
  /** In a file of one column, blank lines before this address are known to have a value after them. */
  nextValue: usize;

  // For JSON.
  expected: i32;
  /** The byte at which a fault shows. */
  faultAt: usize;
}

/** How many rows of slots a batch can have. */
export function mostSlotRows(window: Window): u32 {
  return max<u32>(1, FIELD_BYTES / (8 * window.slotCount + 8));
}

/** Gives the address at which the host is to put `length` bytes. */
export function reserveWindow(window: Window, length: u32): usize {
  if (!window.start) window.takeFrom(spare);
  const textBytes = (MARGIN_BYTES + length + 3 * BLOCK_BYTES) & ~(BLOCK_BYTES - 1);
  const margin = window.reserve(textBytes + max(FIELD_BYTES, window.slotCount * 8));
  memory.fill(margin, <u8>LF, MARGIN_BYTES);
  window.textStart = margin + MARGIN_BYTES;
  window.fields = margin + textBytes;
  return window.textStart;
}

export function openWindow(window: Window, length: u32, line: u32, isLast: bool): void {
  const cleared = offsetof<Window>('textEnd');
  memory.fill(changetype<usize>(window) + cleared, 0, offsetof<Window>() - cleared);
  window.cursor = window.textStart;
  window.textEnd = window.textStart + length;
  window.line = line;
  window.isLast = isLast;
  memory.fill(window.textEnd, 0, BLOCK_BYTES);
}

/** Gives up the window's memory, until the next `reserveWindow`. */
export function closeWindow(window: Window): void {
  if (window.start) spare.takeFrom(window);
}
