// A large table misses the CPU's caches twice for each key, and WebAssembly has no prefetch. So a batch of keys goes
// through in passes whose loads do not depend on each other, and the misses overlap.
import { BATCH_ROWS, ENTRY_DUPLICATE } from '../../src/kernel/constants';
import { Span } from '../memory/span';
import { Row } from '../scan/batch';
import { Entry } from './entry';
import { closeChunk, resizeIndex, Table } from './table';

const PROBE_BYTES: u32 = 32;
const PROBES = memory.data(BATCH_ROWS * PROBE_BYTES, 64);
/** Below this a table stays in the CPU's cache, and warming it is wasted work. */
const CACHED_TABLE_BYTES: usize = 1 << 20;
/** Warming loads are summed into this, so that no compiler drops them. */
const SINK = memory.data(4, 4);

/** One row's key on its way through a table. */
@unmanaged
export class Probe {
  key: Span;
  hash: u32;
  entry: Entry | null;
  row!: Row;
  hasNull: bool;
}

export function probeAt(index: u32): Probe {
  return changetype<Probe>(PROBES + index * PROBE_BYTES);
}

function hashAll(table: Table, count: u32): void {
  for (let i: u32 = 0; i < count; i++) probeAt(i).hash = table.hash(probeAt(i).key);
}

function warmSlots(table: Table, count: u32): void {
  let sum: u32 = 0;
  for (let i: u32 = 0; i < count; i++) sum += table.home(probeAt(i).hash).hash;
  store<u32>(SINK, sum);
}

function warmEntries(table: Table, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    let slot = table.home(probe.hash);
    while (slot.entry && slot.hash !== probe.hash) slot = table.after(slot);
    probe.entry = slot.entry;
  }
  let sum: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    // A miss reads address 0, which is harmless and saves a branch. The second load is for the next cache line.
    const entry = changetype<usize>(probeAt(i).entry);
    sum += load<u32>(entry) + load<u32>(entry, 44);
  }
  store<u32>(SINK, sum);
}

/** Sets the entry of each probe. */
export function findAll(table: Table, count: u32): void {
  hashAll(table, count);
  if (table.bytes > CACHED_TABLE_BYTES) {
    warmSlots(table, count);
    warmEntries(table, count);
  }
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    probe.entry = table.slotFor(probe.key, probe.hash).entry;
  }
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
  warmSlots(table, count);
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
