// Gathers JSON. A row that was an object keeps its bytes: replaced members are overwritten where they stand, and added
// ones follow its last. Any other row becomes an object of its columns.
import { byteAt, CLOSE_BRACE, COMMA, OPEN_BRACE, QUOTE } from '../../ascii';
import { Column, cellOf, isInputCell, NEAR_VALUES } from '../../batch/column';
import { outputOf } from '../../batch/output';
import { listedRow, matchOf, Row, routedCount, routedRows } from '../../batch/row';
import { CELL_MARK, COLUMN_VALUE, JSON_STRING } from '../../constants';
import { callHost } from '../../host';
import { Buffer } from '../../memory/buffer';
import { Bytes, COPY_SLACK, endOf, lengthOf, NO_BYTES, Span, spanBetween, spanOf, startOf } from '../../memory/span';
import { Cut, cuts, findCuts } from './omit';
import { JsonReader } from './read';
import { isSpace, Json } from './syntax';
import { appendOnOneLine, appendValue } from './text';

/** `_ref` and a number. */
const LONGEST_SUFFIX: u32 = 16;

/** A member to write. */
@unmanaged
export class JsonMember {
  /** In quotes, with its colon. */
  name: Span;
  column: Column;
  jsonKind: i32;
  /** The slot in which the object has a member of this name, if it has one. */
  slot: u32;
  /** For a replaced path: the objects along it, innermost first, each with the rest of the path as its `name`. */
  parent: JsonMember | null;
  next: JsonMember | null;
  /** For a replaced member of the row in hand: the bytes to overwrite, and the name to write first if they are none. */
  overwritten: Span;
  insertedName: Span;
  /** The replaced member that lies next in that row. */
  nextInRow: JsonMember | null;
}

@unmanaged
export class JsonWriter {
  /** What stands before the next object, before each later one, and after each. */
  before: Span;
  between: Span;
  after: Span;
  route: i32;
  copiesObjects: bool;
  isLines: bool;
  /** Knows the members to leave out, if there are any. */
  omitted: JsonReader | null;
  replaced: JsonMember | null;
  added: JsonMember | null;
  /** The host's callback that finds the nth added member a name which an object does not have. */
  rename: i32;
}

/** The address after the object's last value, or after its opening brace. */
function endOfMembers(object: Span): usize {
  let end = endOf(object) - 1;
  while (isSpace(byteAt(end - 1))) end--;
  return end;
}

function copyText(writer: JsonWriter, output: Buffer, row: Row, start: usize, end: usize): void {
  if (writer.isLines && row.hasLineBreaks) appendOnOneLine(output, spanBetween(start, end));
  else output.append(spanBetween(start, end));
}

/** Where the first cut that is not yet passed lies in `cuts`. */
let nextCut: u32 = 0;

/** Copies what the cuts leave of the text. Gives `end`, or if that is within a cut, the end of the cut. */
function copyKept(writer: JsonWriter, output: Buffer, row: Row, start: usize, end: usize): usize {
  let at = start;
  for (; nextCut < cuts.length; nextCut += <u32>offsetof<Cut>()) {
    const cut = changetype<Cut>(cuts.start + nextCut);
    if (<usize>cut.start >= end) break;
    if (<usize>cut.start > at) copyText(writer, output, row, at, cut.start);
    at = max(at, <usize>cut.end);
  }
  if (at < end) copyText(writer, output, row, at, end);
  return max(at, end);
}

function separate(output: Buffer): void {
  if (byteAt(output.end - 1) !== OPEN_BRACE) output.appendByte(COMMA);
}

/** A member that the object lacks goes into the innermost object of its path that is there. */
function locate(member: JsonMember, row: Row): Span {
  member.insertedName = NO_BYTES;
  const value = row.slot(member.slot);
  if (isInputCell(member.column, row)) return NO_BYTES;
  if (value) return value;
  if (!lengthOf(cellOf(member.column, row))) return NO_BYTES;
  let parent = member.parent;
  while (parent && byteAt(startOf(row.slot(parent.slot))) !== OPEN_BRACE) parent = parent.parent;
  member.insertedName = parent ? parent.name : member.name;
  return spanOf(endOfMembers(parent ? row.slot(parent.slot) : spanBetween(row.start, row.end)), 0);
}

/** Joins two lists that are in the order of the row. Of members that go to one place, those of `left` come first. */
function merged(left: JsonMember | null, right: JsonMember | null): JsonMember | null {
  let first: JsonMember | null = null;
  let last: JsonMember | null = null;
  while (left || right) {
    const isLeft = !right || (left !== null && startOf(left.overwritten) <= startOf(right.overwritten));
    const member = isLeft ? left! : right!;
    if (isLeft) left = member.nextInRow;
    else right = member.nextInRow;
    if (last) last.nextInRow = member;
    else first = member;
    last = member;
  }
  return first;
}

/** Links `count` members, from `first` on, in the order of the row. */
function sorted(first: JsonMember | null, count: u32): JsonMember | null {
  if (count <= 1) return first;
  let middle = first!;
  for (let passed: u32 = 0; passed < count / 2; passed++) middle = middle.next!;
  return merged(sorted(first, count / 2), sorted(middle, count - count / 2));
}

/** Writes the object up to the end of its last replaced member, and gives that address. */
function writeReplaced(writer: JsonWriter, output: Buffer, row: Row): usize {
  let count: u32 = 0;
  for (let member = writer.replaced; member; member = member!.next, count++) {
    member.overwritten = locate(member, row);
    member.nextInRow = null;
  }
  let at = row.start;
  for (let member = sorted(writer.replaced, count); member; member = member!.nextInRow) {
    const overwritten = member.overwritten;
    if (startOf(overwritten) < at) continue;
    at = copyKept(writer, output, row, at, startOf(overwritten));
    if (at > startOf(overwritten)) continue;
    at = endOf(overwritten);
    if (member.insertedName) separate(output);
    output.append(member.insertedName);
    appendValue(output, cellOf(member.column, row), member.jsonKind);
  }
  return at;
}

/** The usual added value is a short string of a match that needs no escapes. Gives false for any other. */
function appendPlainValue(output: Buffer, member: JsonMember, row: Row): bool {
  const column = member.column;
  if (column.kind !== COLUMN_VALUE || column.cuts || column.index > NEAR_VALUES || member.jsonKind !== JSON_STRING)
    return false;
  const entry = matchOf(column.lookup, row);
  if (!entry) return false;
  const end = endOf(entry.values);
  let start = entry.valuesStart + 1;
  for (let passed: u32 = 0; passed < column.index; passed++) start = Bytes.find(start, end, CELL_MARK) + 1;
  if (start >= end) return false;
  const length = min(Json.plainCellLength(start), <u32>(end - start));
  if (!length || (start + length < end && byteAt(start + length) !== <u32>CELL_MARK)) return false;
  const at = output.reserve(COPY_SLACK + 2);
  store<u8>(at, QUOTE);
  store<u8>(Bytes.copy(at + 1, start, 0) + length, QUOTE);
  output.end = at + length + 2;
  return true;
}

function writeAdded(writer: JsonWriter, output: Buffer, row: Row): void {
  let nth: u32 = 0;
  for (let member = writer.added; member; member = member!.next, nth++) {
    separate(output);
    if (writer.copiesObjects && row.slot(member.slot)) {
      const target = output.reserve(lengthOf(member.name) + LONGEST_SUFFIX);
      output.end += callHost(writer.rename, nth, row.start, <u32>(row.end - row.start), target);
    } else output.append(member.name);
    if (!appendPlainValue(output, member, row)) appendValue(output, cellOf(member.column, row), member.jsonKind);
  }
}

function writeObject(writer: JsonWriter, output: Buffer, row: Row): void {
  if (!writer.copiesObjects) {
    output.appendByte(OPEN_BRACE);
    writeAdded(writer, output, row);
    output.appendByte(CLOSE_BRACE);
    return;
  }
  const tail = endOfMembers(spanBetween(row.start, row.end));
  if (writer.omitted || writer.replaced) {
    cuts.clear();
    nextCut = 0;
    if (writer.omitted) findCuts(writer.omitted!, row.start);
    copyKept(writer, output, row, writeReplaced(writer, output, row), tail);
  } else copyText(writer, output, row, row.start, tail);
  writeAdded(writer, output, row);
  if (tail + 1 === row.end) output.appendByte(CLOSE_BRACE);
  else copyText(writer, output, row, tail, row.end);
}

/** Gives the number of bytes that the output now holds. */
export function writeJson(writer: JsonWriter): u32 {
  const output = outputOf(writer.route);
  for (let i: u32 = 0; i < routedCount(writer.route); i++) {
    if (writer.before) output.append(writer.before);
    writer.before = writer.between;
    writeObject(writer, output, listedRow(routedRows(writer.route), i));
    output.append(writer.after);
  }
  return output.length;
}
