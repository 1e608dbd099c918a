// The matches of one row. A cursor is a few words, so a probe can stop at any match and go on later, however many it
// has.
import { BATCH_ROWS } from '../constants';
import { endOf, NO_BYTES, Span, startOf } from '../memory/span';
import { Entry } from './entry';
import { laterMatches, Maker } from './later';
import { firstCovering, rowOfTree, SegmentTree } from './segment-tree';

export const CURSOR_BYTES: u32 = 32;
const CURSORS = memory.data(BATCH_ROWS * CURSOR_BYTES, 64);

@unmanaged
export class Cursor {
  /** The match that it is at; none once it is past the last. */
  entry: Entry | null;
  /**
   * For a list of matches: the part of the list that is still to come. For a segment tree: the point that was searched
   * for, and the number of the first row that has not been given.
   */
  at: u32;
  until: u32;
  tree: SegmentTree | null;
  /** The cursor to go on with after the last match: that of the next key in the same cell. */
  following: Cursor | null;
  /** Where the list has yet to be made. */
  maker: Maker | null;
}

/** One for each probe. */
export function cursorAt(index: u32): Cursor {
  return changetype<Cursor>(CURSORS + index * CURSOR_BYTES);
}

export function copyCursor(target: Cursor, source: Cursor): void {
  v128.store(changetype<usize>(target), v128.load(changetype<usize>(source)));
  target.following = source.following;
  target.maker = source.maker;
}

/** `rest` is a list of the addresses of the entries after the first. */
export function openList(cursor: Cursor, first: Entry | null, rest: Span): void {
  cursor.entry = first;
  cursor.at = <u32>startOf(rest);
  cursor.until = <u32>endOf(rest);
  cursor.tree = null;
  cursor.following = null;
  cursor.maker = null;
}

/** For a fuzzy or term match, which has others only if it has a recipe for them. */
export function openMade(cursor: Cursor, first: Entry, maker: Maker): void {
  openList(cursor, first, NO_BYTES);
  if (first.keyLength) cursor.maker = maker;
}

function makeList(cursor: Cursor): void {
  const rest = laterMatches(cursor.maker!, cursor.entry!);
  cursor.at = <u32>startOf(rest);
  cursor.until = <u32>endOf(rest);
  cursor.maker = null;
}

export function openTree(cursor: Cursor, tree: SegmentTree, point: u32): void {
  cursor.at = point;
  cursor.until = 0;
  cursor.tree = tree;
  cursor.following = null;
  cursor.maker = null;
  advance(cursor);
}

/** Whether a cursor has a match after the one that it is at. */
export function hasNext(cursor: Cursor): bool {
  if (!cursor.entry) return false;
  if (cursor.following || cursor.maker) return true;
  const tree = cursor.tree;
  return tree ? rowOfTree(tree, firstCovering(tree, cursor.at, cursor.until)) !== null : cursor.at < cursor.until;
}

export function advance(cursor: Cursor): void {
  const tree = cursor.tree;
  if (tree) {
    const number = firstCovering(tree, cursor.at, cursor.until);
    cursor.entry = rowOfTree(tree, number);
    cursor.until = number + 1;
  } else {
    if (cursor.maker) makeList(cursor);
    cursor.entry = cursor.at < cursor.until ? load<Entry>(cursor.at) : null;
    cursor.at += 4;
  }
  if (!cursor.entry && cursor.following) copyCursor(cursor, cursor.following!);
}
