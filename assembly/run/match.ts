// Runs the lookups of a job over a batch, one lookup at a time. A lookup is a list of levels (itself, then its
// fallbacks), and each level sees only the rows that those before it missed.
import { BATCH_ROWS } from '../../src/kernel/constants';
import { create, Scope } from '../memory/scope';
import { cellAt } from '../memory/span';
import { Row, rowAt } from '../scan/batch';
import { Reader } from '../scan/reader';
import { findAll, probeAt } from '../table/probe';
import { Table } from '../table/table';
import { cutTo, matchesOf, matchOf } from './column';
import { buildKeys, KeyPart } from './keys';
import { checkRangeValues, narrowToRange } from './narrow';
import { listOpenRows, OPEN_ROWS } from './row-list';
import { countKeys, Tally } from './tally';

const MISSED_ROWS = memory.data(BATCH_ROWS * 4, 16);
const PROBED_MISSES = memory.data(BATCH_ROWS * 4, 16);

@unmanaged
export class Level {
  /** Read by the host, in this order. */
  matched: f64;
  unmatched: f64;
  nullMatches: f64;
  /** With a range, this is the `groups` of its index. */
  table: Table;
  key: KeyPart | null;
  range: KeyPart | null;
  /** For partial and no cache: where to note the keys to ask for. */
  wanted: Tally | null;
  next: Level | null;
}

/** A value that is too long sends its row elsewhere. */
@unmanaged
export class LengthLimit {
  value: u32;
  maxLength: u32;
  verdict: usize;
  next: LengthLimit | null;
}

@unmanaged
export class Lookup {
  levels: Level;
  /** A Verdict, or 0 to keep the row. */
  onMiss: usize;
  limits: LengthLimit | null;
  tallies: Tally | null;
  next: Lookup | null;
}

export function newLevel(
  scope: Scope,
  key: KeyPart | null,
  range: KeyPart | null,
  wanted: Tally | null,
  next: Level | null,
): Level {
  const level = create<Level>(scope);
  level.key = key;
  level.range = range;
  level.wanted = wanted;
  level.next = next;
  return level;
}

export function setLevelTable(level: Level, table: Table): void {
  level.table = table;
}

export function newLengthLimit(
  scope: Scope,
  value: u32,
  maxLength: u32,
  verdict: usize,
  next: LengthLimit | null,
): LengthLimit {
  const limit = create<LengthLimit>(scope);
  limit.value = value;
  limit.maxLength = maxLength;
  limit.verdict = verdict;
  limit.next = next;
  return limit;
}

export function newLookup(
  scope: Scope,
  levels: Level,
  onMiss: usize,
  limits: LengthLimit | null,
  tallies: Tally | null,
  next: Lookup | null,
): Lookup {
  const lookup = create<Lookup>(scope);
  lookup.levels = levels;
  lookup.onMiss = onMiss;
  lookup.limits = limits;
  lookup.tallies = tallies;
  lookup.next = next;
  return lookup;
}

function listMisses(matches: usize, rows: usize, rowCount: u32): u32 {
  let missed: u32 = 0;
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    store<Row>(MISSED_ROWS + missed * 4, row);
    missed += <u32>((load<usize>(matches + row.index * 4) | row.verdict) === 0);
  }
  return missed;
}

/** Leaves the rows that missed in MISSED_ROWS, and gives their number. */
function matchLevel(level: Level, matches: usize, reader: Reader, rows: usize, rowCount: u32, counts: bool): u32 {
  const count = buildKeys(level.key, reader, rows, rowCount);
  findAll(level.table, count);
  const range = level.range;
  if (range) narrowToRange(range, reader, count);
  if (range && count < rowCount) checkRangeValues(range, reader, rows, rowCount);

  let missed: u32 = 0;
  let nullMatches: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    const row = probe.row;
    const entry = changetype<usize>(probe.entry);
    store<usize>(matches + row.index * 4, entry);
    if (probe.hasNull) nullMatches += <u32>(entry !== 0);
    store<Row>(PROBED_MISSES + missed * 4, row);
    missed += <u32>(entry === 0);
  }
  const matched = count - missed;
  // A row may also have missed, or got a verdict, without being probed.
  if (count === rowCount && !range) memory.copy(MISSED_ROWS, PROBED_MISSES, missed * 4);
  else missed = listMisses(matches, rows, rowCount);
  if (counts) {
    level.matched += matched;
    level.unmatched += missed;
    level.nullMatches += nullMatches;
  }
  return missed;
}

function applyLimit(limit: LengthLimit, lookup: u32, rowCount: u32): void {
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = rowAt(i);
    const entry = matchOf(lookup, row);
    if (!entry || row.verdict) continue;
    const value = cellAt(entry.values, limit.value);
    if (cutTo(value, limit.maxLength) !== value) row.verdict = limit.verdict;
  }
}

/** With `rehearseTo`, nothing is counted, and the work ends by noting the keys that reach that level. */
export function matchBatch(first: Lookup, reader: Reader, rowCount: u32, rehearseTo: Level | null): void {
  let index: u32 = 0;
  for (let lookup: Lookup | null = first; lookup; lookup = lookup.next, index++) {
    memory.fill(matchesOf(index), 0, rowCount * 4);
    const openCount = listOpenRows(rowCount);
    let rows = OPEN_ROWS;
    let count = openCount;
    for (let level: Level | null = lookup.levels; level; level = level.next) {
      if (level === rehearseTo) {
        countKeys(changetype<Tally>(level.wanted), reader, rows, count);
        return;
      }
      count = matchLevel(level, matchesOf(index), reader, rows, count, !rehearseTo);
      rows = MISSED_ROWS;
    }
    for (let tally = lookup.tallies; tally && !rehearseTo; tally = tally!.next) {
      countKeys(tally, reader, OPEN_ROWS, openCount);
    }
    if (lookup.onMiss) for (let i: u32 = 0; i < count; i++) load<Row>(MISSED_ROWS + i * 4).verdict = lookup.onMiss;
    for (let limit = lookup.limits; limit; limit = limit!.next) applyLimit(limit, index, rowCount);
  }
}
