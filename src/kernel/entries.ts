import type { Cell } from '../rows.ts';
import { unpackCells } from './cells.ts';
import { ENTRY_DUPLICATE, ENTRY_HEADER_BYTES, TALLY_HEADER_BYTES } from './constants.ts';
import { ENTRY, type Pointer } from './exports.ts';
import type { Kernel } from './kernel.ts';

/** Views of an entry's packed lists. */
export interface Entry {
  key: Uint8Array;
  values: Uint8Array;
  /** The key as written, and then the bounds of a range. */
  original: Uint8Array;
  line: number;
  /** The whole entry, which `parseEntry` can read anywhere. */
  record: Uint8Array;
}

function wordAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
}

export function parseEntry(bytes: Uint8Array, start = 0): Entry {
  const keyStart = start + ENTRY_HEADER_BYTES;
  const valuesStart = keyStart + wordAt(bytes, start + ENTRY.keyLength);
  const originalStart = valuesStart + wordAt(bytes, start + ENTRY.valuesLength);
  const end = originalStart + (wordAt(bytes, start + ENTRY.originalLengthAndFlags) & ~ENTRY_DUPLICATE);
  const key = bytes.subarray(keyStart, valuesStart);
  return {
    key,
    values: bytes.subarray(valuesStart, originalStart),
    original: end > originalStart ? bytes.subarray(originalStart, end) : key,
    line: wordAt(bytes, start + ENTRY.line),
    record: bytes.subarray(start, end),
  };
}

export function entryAt(kernel: Kernel, entry: Pointer): Entry {
  return parseEntry(kernel.bytes(), entry >>> 0);
}

export function originalKeyAt(kernel: Kernel, entry: Pointer): { key: Cell[]; line: number } {
  const { original, line } = entryAt(kernel, entry);
  return { key: unpackCells(original), line };
}

export function* entriesOf(kernel: Kernel, table: Pointer): Generator<Pointer> {
  for (let entry = kernel.call.firstEntry(table); entry; entry = kernel.call.nextEntry(entry)) yield entry;
}

/** The entries whose key occurs more than once, in file order. */
export function* duplicatesOf({ call }: Kernel, table: Pointer): Generator<Pointer> {
  if (call.duplicateKeys(table) === 0) return;
  let entry = call.firstDuplicateFrom(call.firstEntry(table));
  for (; entry; entry = call.firstDuplicateFrom(call.nextEntry(entry))) yield entry;
}

/** Presents a table's entries to the kernel as batches of rows, for it to load or search under another key. */
export function* entryBatches({ call }: Kernel, table: Pointer): Generator<number> {
  for (let start = call.firstEntry(table); start; ) {
    const count = call.entriesAsBatch(start);
    start = call.nextEntry(call.matchOf(0, call.rowAddress(count - 1)));
    yield count;
  }
}

export function indexTable({ call }: Kernel, table: Pointer, lastWins = false): void {
  for (let next = call.beginIndex(table); next; ) next = call.indexBatch(table, next, lastWins);
}

function tallyWord(kernel: Kernel, entry: Pointer, offset: number): number {
  return kernel.word(entry, ENTRY_HEADER_BYTES + kernel.word(entry, ENTRY.keyLength) + offset);
}

export const talliedRows = (kernel: Kernel, entry: Pointer): number => tallyWord(kernel, entry, 0);
export const talliedLastLine = (kernel: Kernel, entry: Pointer): number => tallyWord(kernel, entry, 4);
/** The entry that the nth watched lookup found, or 0. */
export const talliedMatch = (kernel: Kernel, entry: Pointer, nth: number): Pointer =>
  tallyWord(kernel, entry, TALLY_HEADER_BYTES + 4 * nth);
