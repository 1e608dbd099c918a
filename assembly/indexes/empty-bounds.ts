// In a range with one bound, an empty bound takes every value that no other row does. That is plainly meant where the
// rows of its key stand in order and it is at their open end, as in 10, 100, empty for `to`. Anywhere else it may be a
// value that someone left out.
import { BOUNDS_FROM } from '../constants';
import { trimWhiteSpace } from '../keys/trim';
import { Buffer } from '../memory/buffer';
import { cellAt, textOf } from '../memory/cell';
import { Bytes, lengthOf, Span } from '../memory/span';
import { Bounds, boundOf } from './bounds';
import { Entry } from './entry';
import { findOrAddEntry, freeTable, newTable, Table } from './table';

const ROSE: u32 = 1;
const FELL: u32 = 2;

const earlier = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** The rows of one key so far. */
@unmanaged
class Sequence {
  last: Entry | null;
  withEmptyBound: Entry | null;
  moves: u32;
}

function hasEmptyBound(bounds: Bounds, row: Entry): bool {
  return !lengthOf(trimWhiteSpace(textOf(cellAt(row.original, bounds.firstCell))));
}

function sortableBound(bounds: Bounds, row: Entry): Span {
  return boundOf(bounds.normalizer, cellAt(row.original, bounds.firstCell), bounds.kind !== BOUNDS_FROM, false);
}

function moveBetween(bounds: Bounds, previous: Entry, row: Entry): u32 {
  earlier.clear();
  earlier.append(sortableBound(bounds, previous));
  const bound = sortableBound(bounds, row);
  if (Bytes.isBefore(earlier.contents, bound)) return ROSE;
  return Bytes.isBefore(bound, earlier.contents) ? FELL : 0;
}

/** Gives a second row of one key with an empty bound, if it meets one. */
function followSequences(bounds: Bounds, rows: Table, sequences: Table): Entry | null {
  for (let row = rows.first; row; row = row!.next) {
    const sequence = changetype<Sequence>(findOrAddEntry(sequences, row.key, offsetof<Sequence>(), 0).valuesStart);
    if (sequence.last) sequence.moves |= moveBetween(bounds, sequence.last!, row);
    sequence.last = row;
    if (!hasEmptyBound(bounds, row)) continue;
    if (sequence.withEmptyBound) return row;
    sequence.withEmptyBound = row;
  }
  return null;
}

function findOutOfOrder(bounds: Bounds, sequences: Table): Entry | null {
  for (let entry = sequences.first; entry; entry = entry!.next) {
    const sequence = changetype<Sequence>(entry.valuesStart);
    // A key's only row may have no end yet, but one with no start is a row whose time was left out.
    const isAlone = !sequence.moves && bounds.kind === BOUNDS_FROM;
    if (sequence.withEmptyBound && (isAlone || sequence.moves === (ROSE | FELL))) return sequence.withEmptyBound;
  }
  return null;
}

/** A row whose bound is empty, but not plainly at the open end of its key's rows. */
export function findStrayEmptyBound(bounds: Bounds, rows: Table): Entry | null {
  let row = rows.first;
  while (row && !hasEmptyBound(bounds, row)) row = row.next;
  if (!row) return null;
  const sequences = newTable();
  const stray = followSequences(bounds, rows, sequences) || findOutOfOrder(bounds, sequences);
  freeTable(sequences);
  return stray;
}
