// A table as a cache file holds it. Its records are the entries as they lie in memory, and its index is the seed and
// the slots, with offsets, counted from 1, instead of addresses. So loading is a copy and a check: every length must
// stay inside the records and every offset must be a record's, and then no content can lead a probe astray.
//
// Looking each offset up would cost a cache miss. Instead the index names every record exactly once, and both sides
// are summed through a hash whose key is drawn at each load, so no file can be made to balance with a wrong offset.
import { ENTRY_HEADER_BYTES, SEED_BYTES, SLOT_BYTES } from '../constants';
import { fillRandom } from '../host';
import { allocate, growFor, release } from '../memory/heap';
import { Span, spanBetween, spanOf } from '../memory/span';
import { Entry, JUMP } from './entry';
import { addChunk, CHUNK_TAIL_BYTES, closeChunk, Slot, Table } from './table';
import { countOf, setCount } from './word';

const LONGEST_RUN: usize = 1 << 20;

const SCRAMBLE_KEY_BYTES = 24;
const SCRAMBLE_KEY = memory.data(SCRAMBLE_KEY_BYTES, 8);

/** The sum of the hashed offsets of all records, less those that the index has named so far. It must end at 0. */
let balance: u64 = 0;

function scramble(offset: u32): u64 {
  const first = (load<u64>(SCRAMBLE_KEY) + offset) * (load<u64>(SCRAMBLE_KEY, 8) | 1);
  const second = (first ^ (first >> 32)) * (load<u64>(SCRAMBLE_KEY, 16) | 1);
  return second ^ (second >> 32);
}

/** The address to which offsets are added. */
function originOf(table: Table): usize {
  return changetype<usize>(table.first) - 1;
}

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

/**
 * Readies the slots to be written. Each entry's offset takes the place of its line, so the table is of no use
 * afterwards.
 */
export function slotsToOffsets(table: Table): void {
  let offset: u32 = 1;
  for (let entry = table.first; entry; entry = entry!.next) {
    setCount(entry, offset);
    offset += <u32>(endOfEntry(entry) - changetype<usize>(entry));
  }
  for (let i: u32 = 0; i < table.capacity; i++) {
    const slot = changetype<Slot>(table.slots + i * SLOT_BYTES);
    const entry = slot.entry;
    if (!entry) continue;
    slot.entry = changetype<Entry>(countOf(entry));
    setCount(entry, 0);
  }
  nameDuplicates(table);
}

/**
 * The check at loading needs every record to be named once. A duplicate has no slot of its own, so its offset is put in
 * the unused hash of a free slot.
 */
function nameDuplicates(table: Table): void {
  let slot = changetype<Slot>(table.slots);
  for (let entry = table.first; entry; entry = entry!.next) {
    if (!countOf(entry)) continue;
    while (slot.entry || slot.hash) slot = table.after(slot);
    slot.hash = countOf(entry);
  }
}

/** Gives the address where the host is to put the records of an empty table. */
export function beginRecords(table: Table, length: u32, count: u32): usize {
  // Memory grows once, for the records and their index.
  growFor(<u64>length + <u64>(count + 1) * (2 * SLOT_BYTES));
  addChunk(table, length + CHUNK_TAIL_BYTES);
  fillRandom(SCRAMBLE_KEY, SCRAMBLE_KEY_BYTES);
  // This many slots must name no record. Without free slots, a search for an absent key would never end.
  balance = scramble(0) * (count + 1);
  return table.chunkEnd;
}

/** Takes in the whole records that have arrived before `end`, up to `count` in all. Gives the end of the last. */
export function acceptRecords(table: Table, end: usize, count: u32): usize {
  const origin = originOf(table);
  let sum = balance;
  let at = table.chunkEnd;
  let accepted = table.entryCount;
  let longest = table.longestValues;
  while (accepted < count && end - at >= <usize>ENTRY_HEADER_BYTES) {
    const entry = changetype<Entry>(at);
    const size = <u64>entry.keyLength + entry.valuesLength + entry.originalLength + ENTRY_HEADER_BYTES;
    if (size > <u64>(end - at)) break;
    sum += scramble(<u32>(at - origin));
    accepted++;
    longest = max(longest, entry.valuesLength);
    at += <usize>size;
  }
  balance = sum;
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

/** Turns the offsets in some slots into addresses. They may be used only if `isBalanced` after the last. */
export function acceptSlots(table: Table, start: usize, end: usize): void {
  const origin = originOf(table);
  let sum = balance;
  for (let at = start; at < end; at += SLOT_BYTES) {
    const slot = changetype<Slot>(at);
    const offset = changetype<u32>(slot.entry);
    // Masks, since a branch would be guessed wrong for every other slot.
    const usedMask: u32 = -(<u32>(offset !== 0));
    sum -= scramble(offset | (slot.hash & ~usedMask));
    slot.hash &= usedMask;
    slot.entry = changetype<Entry | null>((origin + offset) & usedMask);
  }
  balance = sum;
}

export function isBalanced(): bool {
  return balance === 0;
}

export function endImage(table: Table, duplicateKeys: u32): void {
  store<u64>(table.chunkEnd, JUMP);
  closeChunk(table);
  if (!table.entryCount) table.first = null;
  table.duplicateKeys = duplicateKeys;
}
