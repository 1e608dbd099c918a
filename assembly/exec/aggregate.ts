// Turns all the matches of a row into one entry, whose values are their count, sum and so on. From there on it is a
// single match like any other. Each set of matches is aggregated once: the result is remembered under the address of
// the set's first entry. Overlapping ranges can share a first entry, so there the point of the search is used.
import { byteAt, POINT, skipDigits } from '../ascii';
import { valueAt } from '../batch/column';
import { Row } from '../batch/row';
import {
  AGGREGATE_COUNT,
  AGGREGATE_LAST,
  AGGREGATE_LIST,
  AGGREGATE_MAX,
  AGGREGATE_MIN,
  AGGREGATE_SUM,
  CELL_MARK,
  MAX_ROW_BYTES,
  STRING_MARK,
} from '../constants';
import { callHost } from '../host';
import { advance, CURSOR_BYTES, Cursor, copyCursor } from '../indexes/cursor';
import { Entry } from '../indexes/entry';
import { findEntry, findOrAddEntry, freeTable, newTable, Table } from '../indexes/table';
import { countOnce } from '../indexes/word';
import { canonicalOf, DOES_NOT_PARSE, Normalizer } from '../keys/normalizer';
import { appendSortable } from '../keys/sortable';
import { readingAt, Survey, surveyCell } from '../keys/survey';
import { Buffer } from '../memory/buffer';
import { NULL_CELL, textOf } from '../memory/cell';
import { Bytes, endOf, lengthOf, Span, startOf } from '../memory/span';
import { addToSum, appendSum, clearSum, MOST_SCALE } from './sum';

const values = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const identity = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const best = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const candidate = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const walker = changetype<Cursor>(memory.data(CURSOR_BYTES, 16));

/** What to make of one value of the matches. A lookup has one for each of its values, in order. */
@unmanaged
export class Aggregate {
  separator: Span;
  kind: i32;
  isDistinct: bool;
  /** How values are read for a sum, and compared for the least and the greatest. With none, as text. */
  normalizer: Normalizer | null;
  /** Where the column is never seen whole, each set of matches is surveyed to choose the normalizer. */
  survey: Survey | null;
  /** The host's callback that concludes the survey. It gives the number of a reading, from 1, or 0 for text. */
  conclude: i32;
  /** The host's callback that throws: for a value that does not parse, or with no bytes, for a list too long. */
  fail: i32;
  next: Aggregate | null;
}

@unmanaged
export class Aggregator {
  aggregates: Aggregate | null;
  table: Table;
}

/** Gives DOES_NOT_PARSE for what a sum cannot take. */
function numberOf(normalizer: Normalizer, cell: Span): Span {
  const number = canonicalOf(normalizer, cell);
  return lengthOf(number) > <u32>MOST_SCALE || lengthOf(cell) > <u32>MOST_SCALE ? DOES_NOT_PARSE : number;
}

/** The digits after the point, unless an exponent follows them. */
function writtenScale(text: Span, decimalMark: u32): i32 {
  const fraction = min(Bytes.find(startOf(text), endOf(text), decimalMark) + 1, endOf(text));
  const end = skipDigits(fraction, endOf(text));
  return end < endOf(text) && byteAt(end) > POINT ? 0 : <i32>(end - fraction);
}

function failOn(aggregate: Aggregate, text: Span): void {
  callHost(aggregate.fail, walker.entry!.line, startOf(text), lengthOf(text), 0);
}

function appendTotal(aggregate: Aggregate, index: u32, row: Row): void {
  let isNull = true;
  clearSum();
  for (; walker.entry; advance(walker)) {
    const cell = valueAt(walker.entry!, index, row);
    const text = textOf(cell);
    const number = numberOf(aggregate.normalizer!, cell);
    if (number === DOES_NOT_PARSE) failOn(aggregate, text);
    if (!lengthOf(number)) continue;
    addToSum(number, writtenScale(text, byteAt(startOf(aggregate.normalizer!.format))));
    isNull = false;
  }
  if (!isNull) appendSum(values);
}

function appendExtreme(aggregate: Aggregate, index: u32, row: Row): void {
  const normalizer = aggregate.normalizer;
  const isMax = aggregate.kind === AGGREGATE_MAX;
  let chosen = NULL_CELL;
  for (; walker.entry; advance(walker)) {
    const cell = valueAt(walker.entry!, index, row);
    candidate.clear();
    if (!normalizer) candidate.append(textOf(cell));
    else if (!appendSortable(normalizer, candidate, cell)) failOn(aggregate, textOf(cell));
    if (!lengthOf(cell) || (normalizer && !candidate.length)) continue;
    const isBetter = isMax
      ? Bytes.isBefore(best.contents, candidate.contents)
      : Bytes.isBefore(candidate.contents, best.contents);
    if (chosen && !isBetter) continue;
    chosen = cell;
    best.clear();
    best.append(candidate.contents);
  }
  values.append(chosen);
}

function appendList(aggregate: Aggregate, index: u32, row: Row): void {
  const start = values.length;
  const seen = aggregate.isDistinct ? newTable() : null;
  let count: u32 = 0;
  for (; walker.entry && values.length - start <= <u32>MAX_ROW_BYTES; advance(walker)) {
    const cell = valueAt(walker.entry!, index, row);
    if (!lengthOf(cell) || (seen && countOnce(findOrAddEntry(seen, textOf(cell), 0, 0)))) continue;
    if (count++) values.append(aggregate.separator);
    values.append(textOf(cell));
  }
  if (seen) freeTable(seen);
  if (values.length - start > <u32>MAX_ROW_BYTES) callHost(aggregate.fail, row.line, 0, 0, 0);
  if (count && values.length === start) values.appendByte(STRING_MARK);
}

function chooseNormalizer(aggregate: Aggregate, survey: Survey, matches: Cursor, index: u32, row: Row): void {
  for (copyCursor(walker, matches); walker.entry; advance(walker)) {
    surveyCell(survey, valueAt(walker.entry!, index, row), walker.entry!.line);
  }
  const number = callHost(aggregate.conclude, 0, 0, 0, 0);
  aggregate.normalizer = number ? readingAt(survey, number - 1) : null;
}

function appendAggregate(aggregate: Aggregate, matches: Cursor, index: u32, row: Row): void {
  const kind = aggregate.kind;
  if (aggregate.survey) chooseNormalizer(aggregate, aggregate.survey!, matches, index, row);
  copyCursor(walker, matches);
  if (kind === AGGREGATE_SUM) appendTotal(aggregate, index, row);
  else if (kind === AGGREGATE_LIST) appendList(aggregate, index, row);
  else if (kind === AGGREGATE_MIN || kind === AGGREGATE_MAX) appendExtreme(aggregate, index, row);
  else if (kind === AGGREGATE_COUNT) {
    let count: u32 = 0;
    for (; walker.entry; advance(walker)) count++;
    values.appendNumber(count);
  } else {
    let entry = walker.entry!;
    for (; walker.entry && kind === AGGREGATE_LAST; advance(walker)) entry = walker.entry!;
    values.append(valueAt(entry, index, row));
  }
}

/** The entry for the matches of a cursor that has just been opened. */
export function aggregateOf(aggregator: Aggregator, matches: Cursor, row: Row): Entry {
  identity.clear();
  for (let cursor: Cursor | null = matches; cursor; cursor = cursor.following) {
    identity.appendWord(cursor.tree ? cursor.at : changetype<u32>(cursor.entry));
  }
  const known = findEntry(aggregator.table, identity.contents);
  if (known) return known;
  values.clear();
  let index: u32 = 0;
  for (let aggregate = aggregator.aggregates; aggregate; aggregate = aggregate!.next) {
    values.appendByte(CELL_MARK);
    appendAggregate(aggregate, matches, index++, row);
  }
  const entry = findOrAddEntry(aggregator.table, identity.contents, values.length, matches.entry!.line);
  memory.copy(entry.valuesStart, values.start, values.length);
  return entry;
}
