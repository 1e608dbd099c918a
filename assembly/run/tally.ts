// Counts rows by distinct key. It serves the batches of partial and no cache, `keyCounts`, samples of misses and
// the comparison of rules. An entry's values are 32-bit words: rows, last line, and the match in each lookup watched.
import { BATCH_ROWS, TALLY_HEADER_BYTES } from '../../src/kernel/constants';
import { create, Scope } from '../memory/scope';
import { Bytes } from '../memory/span';
import { Row } from '../scan/batch';
import { Reader } from '../scan/reader';
import { Entry } from '../table/entry';
import { findAll, probeAt } from '../table/probe';
import { findOrAddEntry, Table } from '../table/table';
import { matchOf } from './column';
import { buildKeys, KeyPart } from './keys';

const CHOSEN_ROWS = memory.data(BATCH_ROWS * 4, 16);

@unmanaged
export class Tally {
  table: Table;
  key: KeyPart | null;
  /** Leaves out the rows that every lookup watched matched alike. */
  onlyMisses: bool;
  firstLookup: u32;
  lookupCount: u32;
  /** Counting ends once there are this many keys. */
  mostKeys: u32;
  next: Tally | null;
}

export function newTally(
  scope: Scope,
  key: KeyPart | null,
  onlyMisses: bool,
  firstLookup: u32,
  lookupCount: u32,
  mostKeys: u32,
  next: Tally | null,
): Tally {
  const tally = create<Tally>(scope);
  tally.key = key;
  tally.onlyMisses = onlyMisses;
  tally.firstLookup = firstLookup;
  tally.lookupCount = lookupCount;
  tally.mostKeys = mostKeys;
  tally.next = next;
  return tally;
}

export function setTallyTable(tally: Tally, table: Table): void {
  tally.table = table;
}

/** Whether every lookup watched found a row, and all with the same values. */
function isAgreedMatch(tally: Tally, row: Row): bool {
  const first = matchOf(tally.firstLookup, row);
  if (!first) return false;
  for (let i: u32 = 1; i < tally.lookupCount; i++) {
    const other = matchOf(tally.firstLookup + i, row);
    if (!other || !Bytes.equal(first.values, other.values)) return false;
  }
  return true;
}

export function countKeys(tally: Tally, reader: Reader, rows: usize, rowCount: u32): void {
  const table = tally.table;
  if (table.entryCount >= tally.mostKeys) return;
  let chosen: u32 = 0;
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    store<Row>(CHOSEN_ROWS + chosen * 4, row);
    if (!tally.onlyMisses || !isAgreedMatch(tally, row)) chosen++;
  }
  const count = buildKeys(tally.key, reader, CHOSEN_ROWS, chosen);
  findAll(table, count);
  const valuesLength = TALLY_HEADER_BYTES + tally.lookupCount * 4;
  for (let i: u32 = 0; i < count && table.entryCount < tally.mostKeys; i++) {
    const probe = probeAt(i);
    const known = probe.entry;
    const words = (known ? known : findOrAddEntry(table, probe.key, valuesLength, probe.row.line)).valuesStart;
    store<u32>(words, load<u32>(words) + 1);
    store<u32>(words, probe.row.line, 4);
    for (let lookup: u32 = 0; lookup < tally.lookupCount; lookup++) {
      store<Entry | null>(words + lookup * 4, matchOf(tally.firstLookup + lookup, probe.row), TALLY_HEADER_BYTES);
    }
  }
}
