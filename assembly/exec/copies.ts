// Several matches. A lookup that gives all of them holds its batch here, and hands it on as new batches in which each
// row is copied once for each match. Later lookups and the outputs treat those as any other rows.
import { clearBookmarks } from '../batch/column';
import { levelsOf, matchesOf, matchOf, ROW_BYTES, ROWS, rowAt } from '../batch/row';
import { BATCH_ROWS } from '../constants';
import { advance, CURSOR_BYTES, Cursor, copyCursor, cursorAt, hasNext } from '../indexes/cursor';
import { Entry } from '../indexes/entry';
import { forgetIfFull, isFull, Maker } from '../indexes/later';
import { prefetchEntries, probeAt } from '../indexes/probe';
import { allocateIn, Scope } from '../memory/scope';
import { Bytes } from '../memory/span';

/** A batch of copies ends once its rows have this many bytes, so that a long row is not copied a thousand times. */
const BATCH_BYTES: usize = 1 << 20;
const MATCH_LIST_BYTES: u32 = BATCH_ROWS * 4;

/** The rows, their cursors, and the matches of the lookups so far. It belongs to one run, and outlives an await. */
@unmanaged
export class HeldBatch {
  /** The lookup that holds it. */
  lookup: u32;
  rows: usize;
  cursors: usize;
  matches: usize;
  /** The levels that found those matches, or 0 if no lookup notes them. */
  levels: usize;
  /** The rows from `next` up to `count` have copies to come. */
  next: u32;
  count: u32;
  /** The matches that its levels make as they are probed, which must outlive the batch. */
  makers: Maker | null;
  /** Whether the input row of the latest copy has more to come. Until its last, the router may keep its matches. */
  isInRow: bool;

  @inline cursor(index: u32): Cursor {
    return changetype<Cursor>(this.cursors + index * CURSOR_BYTES);
  }

  @inline matchAddress(lookup: u32, index: u32): usize {
    return this.matches + lookup * MATCH_LIST_BYTES + index * 4;
  }
}

export function newHeldBatch(scope: Scope, lookup: u32, keepsLevels: bool): HeldBatch {
  const held = changetype<HeldBatch>(allocateIn(scope, <u32>offsetof<HeldBatch>()));
  held.lookup = lookup;
  held.rows = allocateIn(scope, BATCH_ROWS * ROW_BYTES);
  held.cursors = allocateIn(scope, BATCH_ROWS * CURSOR_BYTES);
  held.matches = allocateIn(scope, (lookup + 1) * MATCH_LIST_BYTES);
  if (keepsLevels) held.levels = allocateIn(scope, (lookup + 1) * BATCH_ROWS);
  return held;
}

function holdMaker(held: HeldBatch, maker: Maker): void {
  for (let known = held.makers; known; known = known!.next) if (known === maker) return;
  maker.next = held.makers;
  held.makers = maker;
}

/** Keeps the cursor of each probe that matched. */
export function holdCursors(held: HeldBatch, probeCount: u32, maker: Maker | null): void {
  if (maker) holdMaker(held, maker);
  for (let i: u32 = 0; i < probeCount; i++) {
    if (probeAt(i).entry) copyCursor(held.cursor(probeAt(i).row.index), cursorAt(i));
  }
}

export function clearCursors(held: HeldBatch, rowCount: u32): void {
  memory.fill(held.cursors, 0, rowCount * CURSOR_BYTES);
  held.next = 0;
  held.count = 0;
}

/** Holds the batch if some row has a second match, and says whether it did. */
export function holdBatch(held: HeldBatch, rowCount: u32): bool {
  let first: u32 = 0;
  while (first < rowCount && !hasNext(held.cursor(first))) first++;
  if (first === rowCount) return false;
  held.count = rowCount;
  memory.copy(held.rows, ROWS, rowCount * ROW_BYTES);
  for (let lookup: u32 = 0; lookup <= held.lookup; lookup++) {
    memory.copy(held.matchAddress(lookup, 0), matchesOf(lookup), rowCount * 4);
  }
  if (held.levels) memory.copy(held.levels, levelsOf(0), (held.lookup + 1) * BATCH_ROWS);
  return true;
}

/** Whether the batch of copies should end here, so that the matches made for it can be forgotten. */
function shouldForget(held: HeldBatch): bool {
  if (held.isInRow) return false;
  for (let maker = held.makers; maker; maker = maker!.next) if (isFull(maker)) return true;
  return false;
}

/** Makes the next batch of copies, and gives their number. */
export function nextCopies(held: HeldBatch, mostRows: u32): u32 {
  for (let maker = held.makers; maker && !held.isInRow; maker = maker!.next) forgetIfFull(maker);
  let count: u32 = 0;
  for (let bytes: usize = 0; held.next < held.count && count < mostRows && bytes < BATCH_BYTES; count++) {
    if (held.makers && shouldForget(held)) break;
    const index = held.next;
    const copy = rowAt(count);
    Bytes.copy(changetype<usize>(copy), held.rows + index * ROW_BYTES, ROW_BYTES);
    bytes += copy.end - copy.start;
    for (let lookup: u32 = 0; lookup <= held.lookup; lookup++) {
      store<usize>(matchesOf(lookup) + count * 4, load<usize>(held.matchAddress(lookup, index)));
    }
    for (let lookup: u32 = 0; held.levels && lookup <= held.lookup; lookup++) {
      store<u8>(levelsOf(lookup) + count, load<u8>(held.levels + lookup * BATCH_ROWS + index));
    }
    const cursor = held.cursor(index);
    if (cursor.entry) {
      store<Entry | null>(matchesOf(held.lookup) + count * 4, cursor.entry);
      advance(cursor);
    }
    if (cursor.entry) copy.hasMoreCopies = true;
    else held.next++;
    held.isInRow = copy.hasMoreCopies;
  }
  for (let i: u32 = 0; i < count; i++) probeAt(i).entry = matchOf(held.lookup, rowAt(i));
  prefetchEntries(count);
  clearBookmarks();
  return count;
}
