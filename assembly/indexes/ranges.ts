// The index for ranges, prefixes and networks. The bounds of all rows with one key cut the line into segments, and each
// segment is given the row that wins there. A search (range-search.ts) is then one hash probe and one descent, however
// rows overlap.
//
// Values are compared by their heads, the first eight bytes as one number, and byte by byte only where those are equal.
import { BOUNDS_BETWEEN } from '../constants';
import { Buffer } from '../memory/buffer';
import { allocate, allocateZeroed, release } from '../memory/heap';
import { Bytes, endOf, lengthOf, NO_BYTES, Span, spanBetween, startOf } from '../memory/span';
import { Bounds, keyWithoutInterval, lower, readInterval, upper } from './bounds';
import { Entry } from './entry';
import { findEntry, findOrAddEntry, newTable, Table } from './table';
import { linkOf, setLink } from './word';

export const POINT_BYTES: u32 = 16;
export const HEAD_BYTES: u32 = 8;
const GROUP_BYTES: u32 = 12;
/** An interval keeps, in the word before each of its bounds, the number of the point at that bound. */
const NUMBER_BYTES: u32 = 4;
/** Each tier of heads has every eighth of the one below, and eight heads fill a cache line. */
export const TIER_BITS: u32 = 3;
const MOST_TIERS: u32 = 11;
const LINE_BYTES: u32 = HEAD_BYTES << TIER_BITS;

const boundBytes = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** The start of a segment. */
@unmanaged
export class Point {
  value: Span;
  entry: Entry | null;
  /** While painting: how many points on to look for a segment that has no row yet. Afterwards it is spare. */
  skip: u32;

  /** While sorting, the head of the value lies in place of the two fields above. */
  @inline get head(): i64 {
    return load<i64>(changetype<usize>(this), offsetof<Point>('entry'));
  }

  @inline isBefore(other: Point): bool {
    return this.head === other.head ? isTieBefore(this.value, other.value) : this.head < other.head;
  }

  @inline setValue(value: Span, head: i64): void {
    this.value = value;
    store<i64>(changetype<usize>(this), head, offsetof<Point>('entry'));
  }
}

/** The values of an entry in `groups`. */
@unmanaged
export class Group {
  points: usize;
  heads: usize;
  pointCount: u32;
}

@unmanaged
export class Ranges {
  groups: Table;
  /** One entry for each row, in order: the bounds as key and values, linked to its Group. */
  intervals: Table;
  /** The first of these belongs to no group and has no row. */
  points: usize;
  /** The address of each tier, from the one that has the heads of all points. */
  tiers: usize;
  /** The row of each point, packed closer than the points are. */
  winners: usize;
  bytes: usize;
  hasOverlaps: bool;
}

export function tierOf(ranges: Ranges, tier: u32): usize {
  return load<usize>(ranges.tiers + tier * 4);
}

export function pointAt(points: usize, index: u32): Point {
  return changetype<Point>(points + index * POINT_BYTES);
}

export function headAt(heads: usize, index: u32): i64 {
  return load<i64>(heads + index * HEAD_BYTES);
}

/**
 * The first eight bytes of a value as one number. It is signed, since SIMD has no unsigned comparison of this width.
 */
export function headOf(value: Span): i64 {
  const head = bswap<u64>(load<u64>(startOf(value)));
  return (lengthOf(value) < HEAD_BYTES ? head & ~(u64.MAX_VALUE >> (8 * lengthOf(value))) : head) ^ i64.MIN_VALUE;
}

export function lowerOf(interval: Entry): Span {
  return spanBetween(interval.keyStart + NUMBER_BYTES, interval.valuesStart);
}

export function upperOf(interval: Entry): Span {
  return spanBetween(interval.valuesStart + NUMBER_BYTES, endOf(interval.values));
}

/** The number, within its group, of the point at an interval's bound. */
export function pointNumber(bound: Span): u32 {
  return load<u32>(startOf(bound) - NUMBER_BYTES);
}

/** Compares two values whose heads are equal. If either fits in its head, their lengths decide, and no byte is read. */
function isTieBefore(left: Span, right: Span): bool {
  const isShort = min(lengthOf(left), lengthOf(right)) <= HEAD_BYTES;
  return isShort ? lengthOf(left) < lengthOf(right) : Bytes.isBefore(left, right);
}

/** A merge sort, of two points or more. It takes one comparison a point where the file is in order already. */
function sortPoints(points: usize, count: u32, spare: usize): void {
  const half = count >> 1;
  const middle = points + half * POINT_BYTES;
  if (half > 1) sortPoints(points, half, spare);
  if (count - half > 1) sortPoints(middle, count - half, spare);
  if (!changetype<Point>(middle).isBefore(changetype<Point>(middle - POINT_BYTES))) return;
  for (let at: u32 = 0; at < half * POINT_BYTES; at += POINT_BYTES) v128.store(spare + at, v128.load(points + at));
  const leftEnd = spare + half * POINT_BYTES;
  const rightEnd = points + count * POINT_BYTES;
  for (let left = spare, right = middle, next = points; left < leftEnd; next += POINT_BYTES) {
    const step = POINT_BYTES * <u32>(right < rightEnd && changetype<Point>(right).isBefore(changetype<Point>(left)));
    v128.store(next, v128.load(select<usize>(right, left, step)));
    right += step;
    left += POINT_BYTES - step;
  }
}

/** Moves the heads to their own list. One row's end is usually the next one's start, and one point serves both. */
function numberPoints(group: Group): void {
  let kept: u32 = 0;
  for (let index: u32 = 0; index < group.pointCount; index++) {
    const point = pointAt(group.points, index);
    const value = point.value;
    const mayRepeat = kept > 0 && point.head === headAt(group.heads, kept - 1);
    if (!mayRepeat || isTieBefore(pointAt(group.points, kept - 1).value, value)) {
      store<i64>(group.heads + kept * HEAD_BYTES, point.head);
      pointAt(group.points, kept++).setValue(value, 0);
    }
    store<u32>(startOf(value) - NUMBER_BYTES, kept - 1);
  }
  group.pointCount = kept;
}

function firstUnpainted(points: usize, start: u32): u32 {
  let index = start;
  for (let point = pointAt(points, index); point.skip; point = pointAt(points, index)) {
    point.skip += pointAt(points, index + point.skip).skip;
    index += point.skip;
  }
  return index;
}

/** A row, and the points from which and up to which it matches. */
@unmanaged
class Stroke {
  row: Entry;
  points: usize;
  start: u32;
  end: u32;

  @inline get width(): u32 {
    return this.end - min(this.start, this.end);
  }
}

function strokeAt(strokes: usize, index: u32): Stroke {
  return changetype<Stroke>(strokes + index * POINT_BYTES);
}

/**
 * Gives the row each segment of its interval that has no row yet, which is called painting. Gives false if some had
 * one.
 */
function paint(stroke: Stroke): bool {
  const points = stroke.points;
  const start = stroke.start;
  const end = stroke.end;
  const row = stroke.row;
  let painted: u32 = 0;
  for (let index = firstUnpainted(points, start); index < end; index = firstUnpainted(points, index)) {
    pointAt(points, index).entry = row;
    pointAt(points, index).skip = 1;
    painted++;
  }
  return start + painted >= end;
}

function addInterval(ranges: Ranges, rows: Table, row: Entry, bounds: Bounds): void {
  const isKeyed = bounds.kind !== BOUNDS_BETWEEN;
  const key = isKeyed ? keyWithoutInterval(row.key) : row.key;
  const group = changetype<Group>(findOrAddEntry(ranges.groups, key, GROUP_BYTES, 0).valuesStart);
  group.pointCount += 2;
  readInterval(bounds, row);
  // Of rows with one interval, the winner stands for all.
  if (isKeyed && row.isDuplicate && findEntry(rows, row.key) !== row) upper.clear();
  boundBytes.clear();
  boundBytes.appendWord(0);
  boundBytes.append(lower.contents);
  boundBytes.appendWord(0);
  boundBytes.append(upper.contents);
  const middle = boundBytes.start + NUMBER_BYTES + lower.length;
  const from = spanBetween(boundBytes.start, middle);
  setLink<Group>(ranges.intervals.add(from, spanBetween(middle, boundBytes.end), NO_BYTES, 0), group);
}

function layOutPoints(ranges: Ranges): void {
  let next: u32 = 1;
  for (let entry = ranges.groups.first; entry; entry = entry!.next) {
    const group = changetype<Group>(entry.valuesStart);
    group.points = ranges.points + next * POINT_BYTES;
    group.heads = tierOf(ranges, 0) + next * HEAD_BYTES;
    next += group.pointCount;
    group.pointCount = 0;
  }
  for (let interval = ranges.intervals.first; interval; interval = interval!.next) {
    const group = linkOf<Group>(interval);
    pointAt(group.points, group.pointCount++).setValue(lowerOf(interval), headOf(lowerOf(interval)));
    pointAt(group.points, group.pointCount++).setValue(upperOf(interval), headOf(upperOf(interval)));
  }
}

/** A search reads the eight heads after a multiple of eight, so a cache line starts at the second. */
function addTier(ranges: Ranges, tier: u32, headCount: u32): usize {
  const length = headCount * HEAD_BYTES + 3 * LINE_BYTES;
  const heads = (allocateZeroed(length) | (LINE_BYTES - 1)) + 1 - HEAD_BYTES;
  store<usize>(ranges.tiers + tier * 4, heads);
  ranges.bytes += length;
  return heads;
}

function addUpperTiers(ranges: Ranges, pointCount: u32): void {
  for (let tier: u32 = 1, last = pointCount >> TIER_BITS; last > 0; tier++, last >>= TIER_BITS) {
    const heads = addTier(ranges, tier, last + 1);
    const below = tierOf(ranges, tier - 1);
    for (let nth: u32 = 0; nth <= last; nth++) store<i64>(heads + nth * HEAD_BYTES, headAt(below, nth << TIER_BITS));
  }
}

/** A counting sort. Of intervals that nest, the narrower has the fewer points. */
function paintNarrowestFirst(strokes: usize, count: u32): void {
  const starts = allocateZeroed((2 * count + 2) * 4);
  const order = allocate(count * 4);
  for (let i: u32 = 0; i < count; i++) {
    const next = starts + (strokeAt(strokes, i).width + 1) * 4;
    store<u32>(next, load<u32>(next) + 1);
  }
  for (let at = starts; at < starts + 2 * count * 4; at += 4) store<u32>(at, load<u32>(at, 4) + load<u32>(at), 4);
  for (let i: u32 = 0; i < count; i++) {
    const start = starts + strokeAt(strokes, i).width * 4;
    store<u32>(order + load<u32>(start) * 4, i);
    store<u32>(start, load<u32>(start) + 1);
  }
  for (let i: u32 = 0; i < count; i++) paint(strokeAt(strokes, load<u32>(order + i * 4)));
  release(order);
  release(starts);
}

/** Unless the rows have two bounds each, they must have been through `keyByInterval`, and be indexed. */
export function newRanges(rows: Table, bounds: Bounds, lastWins: bool): Ranges {
  const ranges = changetype<Ranges>(allocateZeroed(offsetof<Ranges>()));
  ranges.groups = newTable();
  ranges.intervals = newTable();
  for (let row = rows.first; row; row = row!.next) addInterval(ranges, rows, row, bounds);
  const count = rows.entryCount;
  const pointCount: u32 = 2 * count + 1;
  ranges.points = allocateZeroed(pointCount * POINT_BYTES);
  ranges.tiers = allocate(MOST_TIERS * 4);
  ranges.bytes = ranges.groups.bytes + ranges.intervals.bytes + pointCount * (POINT_BYTES + 4);
  addTier(ranges, 0, pointCount);
  layOutPoints(ranges);

  const spare = allocate(count * POINT_BYTES);
  for (let entry = ranges.groups.first; entry; entry = entry!.next) {
    const group = changetype<Group>(entry.valuesStart);
    sortPoints(group.points, group.pointCount, spare);
    numberPoints(group);
  }
  addUpperTiers(ranges, pointCount);
  let interval: Entry | null = ranges.intervals.first;
  let listed: u32 = 0;
  for (let row = rows.first; row && interval; row = row!.next, interval = interval!.next) {
    const stroke = strokeAt(spare, listed++);
    const group = linkOf<Group>(interval);
    stroke.row = row;
    stroke.points = group.points;
    stroke.start = pointNumber(lowerOf(interval));
    stroke.end = pointNumber(upperOf(interval));
  }
  if (bounds.kind !== BOUNDS_BETWEEN) paintNarrowestFirst(spare, count);
  for (let i: u32 = 0; i < count && bounds.kind === BOUNDS_BETWEEN; i++) {
    if (!paint(strokeAt(spare, lastWins ? count - 1 - i : i))) ranges.hasOverlaps = true;
  }
  release(spare);
  ranges.winners = allocate(pointCount * 4);
  for (let i: u32 = 0; i < pointCount; i++)
    store<Entry | null>(ranges.winners + i * 4, pointAt(ranges.points, i).entry);
  return ranges;
}
