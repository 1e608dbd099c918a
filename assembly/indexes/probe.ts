// A large table misses the CPU's caches twice for each key, and WebAssembly has no prefetch. So a batch of keys goes
// through in passes whose loads do not depend on each other, and the misses overlap.
import { Row } from '../batch/row';
import { BATCH_ROWS, ENTRY_DUPLICATE, SLOT_BYTES } from '../constants';
import { Bytes, COPY_SLACK, lengthOf, Span, startOf } from '../memory/span';
import { Entry } from './entry';
import { closeChunk, resizeIndex, Slot, Table } from './table';

const PROBE_BYTES: u32 = 32;
const PROBES = memory.data(BATCH_ROWS * PROBE_BYTES, 64);
/** Below this a table stays in the CPU's cache, and prefetching it is wasted work. */
const CACHED_TABLE_BYTES: usize = 1 << 20;
const WINDOW_SLOTS: u32 = 4;
/** An entry that no key equals, for a search that reaches the end of the slots and must wrap around. */
const NO_GUESS = memory.data<i32>([-1]);
const PREFETCHED_ENTRY_BYTES = 60;
const ADDRESSES = memory.data(BATCH_ROWS * 4 + 4, 64);
/** Prefetching loads are summed into this, so that no compiler drops them. */
export const SINK = memory.data(4, 4);

/** One row's key on its way through a table. */
@unmanaged
export class Probe {
  key: Span;
  hash: u32;
  entry: Entry | null;
  row: Row;
  hasNull: bool;

  /** For a key without NULL. */
  @inline begin(key: Span, row: Row): void {
    this.key = key;
    this.row = row;
    this.hasNull = false;
  }
}

export function probeAt(index: u32): Probe {
  return changetype<Probe>(PROBES + index * PROBE_BYTES);
}

function hashAll(table: Table, count: u32): void {
  for (let i: u32 = 0; i < count; i++) probeAt(i).hash = table.hash(probeAt(i).key);
}

/**
 * Loads the first and the last cache line of `length` bytes at each of ADDRESSES. The fewer instructions lie between
 * the loads, the more of them the CPU has under way at once, so the addresses are listed first.
 */
function prefetchListed(count: u32, length: u32): void {
  const end = ADDRESSES + count * 4;
  const last = length - 1;
  let sum: u32 = 0;
  store<usize>(end, 0);
  for (let at = ADDRESSES; at < end; at += 8) {
    const one = load<usize>(at);
    const other = load<usize>(at, 4);
    sum += load<u8>(one) + load<u8>(one + last) + load<u8>(other) + load<u8>(other + last);
  }
  store<u32>(SINK, sum);
}

function prefetchSlots(table: Table, count: u32): void {
  const slots = table.slots;
  const capacity = table.capacity;
  for (let i: u32 = 0; i < count; i++) {
    store<usize>(ADDRESSES + i * 4, slots + Table.homeOf(probeAt(i).hash, capacity) * SLOT_BYTES);
  }
  prefetchListed(count, WINDOW_SLOTS * SLOT_BYTES);
}

/**
 * Looks at the first four slots of each probe at once, and takes the first that is free or has the same hash. Nearly
 * always there is one, so the only branch is predictable.
 */
function guessEntries(table: Table, count: u32): void {
  const slots = table.slots;
  const capacity = table.capacity;
  for (let at = PROBES; at < PROBES + count * PROBE_BYTES; at += PROBE_BYTES) {
    const probe = changetype<Probe>(at);
    const hash = probe.hash;
    const hashes = i32x4.splat(hash);
    for (let first = Table.homeOf(hash, capacity); ; first += WINDOW_SLOTS) {
      if (first + WINDOW_SLOTS > capacity) {
        probe.entry = changetype<Entry>(NO_GUESS);
        break;
      }
      const window = slots + first * SLOT_BYTES;
      const low = v128.load(window);
      const high = v128.load(window, 16);
      const isFree = i32x4.eq(i32x4.shuffle(low, high, 1, 3, 5, 7), i32x4.splat(0));
      const stops = i32x4.bitmask(v128.or(isFree, i32x4.eq(i32x4.shuffle(low, high, 0, 2, 4, 6), hashes)));
      if (!stops) continue;
      probe.entry = changetype<Slot>(window + ctz(stops) * SLOT_BYTES).entry;
      break;
    }
  }
}

export function prefetchEntries(count: u32): void {
  // A miss reads near address 0, which is harmless and saves a branch.
  for (let i: u32 = 0; i < count; i++) store<Entry | null>(ADDRESSES + i * 4, probeAt(i).entry);
  prefetchListed(count, PREFETCHED_ENTRY_BYTES);
  let sum: u32 = 0;
  // The end of the values' first copy, which a long key pushes further on.
  for (let i: u32 = 0; i < count; i++) sum += load<u8>(load<Entry>(ADDRESSES + i * 4).valuesStart, COPY_SLACK - 1);
  store<u32>(SINK, sum);
}

/** Compares each key with its guess, and searches in full where they differ. */
function checkGuesses(table: Table, count: u32): void {
  for (let at = PROBES; at < PROBES + count * PROBE_BYTES; at += PROBE_BYTES) {
    const probe = changetype<Probe>(at);
    const length = lengthOf(probe.key);
    // A miss reads at address 0 and ignores what it finds, which saves a branch that nothing could predict.
    const guess = changetype<Entry>(probe.entry);
    const shared = Bytes.sharedPrefix(startOf(probe.key), guess.keyStart, length);
    const difference = (guess.keyLength ^ length) | <u32>(shared < length);
    if (min(difference, changetype<u32>(guess))) probe.entry = table.slotFor(probe.key, probe.hash).entry;
  }
}

/** Sets the entry of each probe. */
export function findAll(table: Table, count: u32): void {
  const isLarge = table.bytes > CACHED_TABLE_BYTES;
  hashAll(table, count);
  if (isLarge) prefetchSlots(table, count);
  guessEntries(table, count);
  if (isLarge) prefetchEntries(count);
  checkGuesses(table, count);
}

function noteDuplicate(table: Table, held: Entry, repeat: Entry): void {
  if (!held.isDuplicate) table.duplicateKeys++;
  if (!table.firstRepeat) table.firstRepeat = repeat;
  held.originalLengthAndFlags |= ENTRY_DUPLICATE;
  repeat.originalLengthAndFlags |= ENTRY_DUPLICATE;
}

/** Gives the entry to start `indexBatch` from. */
export function beginIndex(table: Table): Entry | null {
  closeChunk(table);
  resizeIndex(table, table.entryCount);
  return table.first;
}

/** Indexes a batch of entries and gives the next. V8 optimises a function only between calls, so the host loops. */
export function indexBatch(table: Table, start: Entry, lastWins: bool): Entry | null {
  let count: u32 = 0;
  let next: Entry | null = start;
  for (; next && count < <u32>BATCH_ROWS; next = next.next) {
    probeAt(count).key = next.key;
    probeAt(count++).entry = next;
  }
  hashAll(table, count);
  prefetchSlots(table, count);
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    const slot = table.slotFor(probe.key, probe.hash);
    const held = slot.entry;
    if (held) noteDuplicate(table, held, changetype<Entry>(probe.entry));
    if (held && !lastWins) continue;
    slot.hash = probe.hash;
    slot.entry = probe.entry;
  }
  return next;
}
