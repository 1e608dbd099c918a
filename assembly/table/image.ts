// A table as a cache file holds it. Its records are the entries as they lie in memory, and its index is the seed and
// the slots, with record numbers in place of addresses. So loading is a copy and a check: every length must stay
// inside the records and every number must be a record's, and then no content can lead a probe astray.
import { ENTRY_HEADER_BYTES } from '../../src/kernel/constants';
import { allocate, release, reserve } from '../memory/heap';
import { Span, spanBetween, spanOf } from '../memory/span';
import { Entry, JUMP } from './entry';
import { addChunk, CHUNK_TAIL_BYTES, closeChunk, SEED_BYTES, SLOT_BYTES, Slot, Table } from './table';

const LONGEST_RUN: usize = 1 << 20;

/** The addresses of the records checked so far, by number from 1. */
let addresses: usize = 0;

function endOfEntry(entry: Entry): usize {
  return entry.valuesStart + entry.valuesLength + entry.originalLength;
}

/** The last of the entries from `first` on that lie side by side. */
export function lastOfRun(first: Entry): Entry {
  let last = first;
  while (
    changetype<usize>(last.next) === endOfEntry(last) &&
    endOfEntry(last) - changetype<usize>(first) < LONGEST_RUN
  ) {
    last = changetype<Entry>(last.next);
  }
  return last;
}

export function bytesOfRun(first: Entry, last: Entry): Span {
  return spanBetween(changetype<usize>(first), endOfEntry(last));
}

export function seedOf(table: Table): Span {
  return spanOf(changetype<usize>(table), SEED_BYTES);
}

export function slotsOf(table: Table): Span {
  return spanOf(table.slots, table.capacity * SLOT_BYTES);
}

/** Readies the slots to be written. The table is of no use afterwards. */
export function numberSlots(table: Table): void {
  let number: u32 = 0;
  for (let entry = table.first; entry; entry = entry!.next) entry.line = ++number;
  for (let i: u32 = 0; i < table.capacity; i++) {
    const slot = changetype<Slot>(table.slots + i * SLOT_BYTES);
    const entry = slot.entry;
    if (entry) slot.entry = changetype<Entry>(entry.line);
  }
}

/** Gives the place where the host is to put the records of an empty table. */
export function beginRecords(table: Table, length: u32, count: u32): usize {
  // Memory grows once, for the records and their index.
  reserve(<u64>length + <u64>(count + 1) * (4 + 2 * SLOT_BYTES));
  addChunk(table, length + CHUNK_TAIL_BYTES);
  addresses = allocate((count + 1) * 4);
  store<usize>(addresses, 0);
  return table.chunkEnd;
}

/** Takes in the whole records that have arrived before `end`, up to `count` in all. Gives the end of the last. */
export function acceptRecords(table: Table, end: usize, count: u32): usize {
  let at = table.chunkEnd;
  let accepted = table.entryCount;
  let longest = table.longestValues;
  while (accepted < count && end - at >= <usize>ENTRY_HEADER_BYTES) {
    const entry = changetype<Entry>(at);
    const size = <u64>entry.keyLength + entry.valuesLength + entry.originalLength + ENTRY_HEADER_BYTES;
    if (size > <u64>(end - at)) break;
    store<usize>(addresses + ++accepted * 4, at);
    longest = max(longest, entry.valuesLength);
    at += <usize>size;
  }
  table.chunkEnd = at;
  table.entryCount = accepted;
  table.longestValues = longest;
  return at;
}

/** Makes the index ready for the host to fill, without first clearing it. */
export function beginSlots(table: Table): void {
  const capacity = table.entryCount * 2 + 1;
  const slots = allocate(capacity * SLOT_BYTES);
  release(table.slots);
  table.bytes += (capacity - table.capacity) * SLOT_BYTES;
  table.slots = slots;
  table.capacity = capacity;
}

/** Turns the record numbers in some slots into addresses. Gives how many are in use, or -1 for a wrong number. */
export function acceptSlots(table: Table, start: usize, end: usize): i32 {
  const count = table.entryCount;
  let used = 0;
  for (let at = start; at < end; at += SLOT_BYTES) {
    const slot = changetype<Slot>(at);
    const number = changetype<u32>(slot.entry);
    if (number > count) return -1;
    slot.entry = load<Entry | null>(addresses + number * 4);
    used += <i32>(number !== 0);
  }
  return used;
}

export function endImage(table: Table, duplicateKeys: u32): void {
  release(addresses);
  store<u64>(table.chunkEnd, JUMP);
  closeChunk(table);
  if (!table.entryCount) table.first = null;
  table.duplicateKeys = duplicateKeys;
}
