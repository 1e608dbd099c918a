// A column is a recipe for one cell of each row: a field of the input, or something that an earlier lookup found.
import {
  BATCH_ROWS,
  COLUMN_CONSTANT,
  COLUMN_FIELD,
  COLUMN_KEY_PART,
  COLUMN_MATCHED,
  COLUMN_VALUE,
  MAX_LOOKUPS,
} from '../../src/kernel/constants';
import { booleanText } from '../key/literal';
import { isContinuation } from '../key/trim';
import { create, Scope } from '../memory/scope';
import { cellAt, emptyText, endOf, lengthOf, Span, spanBetween, startOf, textOf } from '../memory/span';
import { Row } from '../scan/batch';
import { Field } from '../scan/field';
import { Reader } from '../scan/reader';
import { Entry } from '../table/entry';

/** A cache line more than they need: lists 4 KiB apart would all compete for one set of the CPU's cache. */
const MATCH_LIST_BYTES: u32 = BATCH_ROWS * 4 + 64;
/** The entry that each lookup found for each row of the batch. */
const MATCHES = memory.data(MAX_LOOKUPS * MATCH_LIST_BYTES, 64);

export function matchesOf(lookup: u32): usize {
  return MATCHES + lookup * MATCH_LIST_BYTES;
}

export function matchOf(lookup: u32, row: Row): Entry | null {
  return load<Entry | null>(matchesOf(lookup) + row.index * 4);
}

@unmanaged
export class Column {
  constant: Span;
  kind: i32;
  /** Which field, value or key part. */
  index: u32;
  lookup: u32;
  /** Values are cut to this many code points. */
  maxLength: u32;
  /** What stands in where the lookup missed. */
  onMiss: Column;

  /** The cell may last only until the next call. */
  @inline cell(reader: Reader, row: Row): Span {
    return this.kind === COLUMN_FIELD ? Field.cell(reader, row, this.index) : derivedCell(this, reader, row);
  }
}

export function newColumn(
  scope: Scope,
  kind: i32,
  index: u32,
  lookup: u32,
  maxLength: u32,
  onMiss: Column,
  constant: Span,
): Column {
  const column = create<Column>(scope);
  column.kind = kind;
  column.index = index;
  column.lookup = lookup;
  column.maxLength = maxLength;
  column.onMiss = onMiss;
  column.constant = constant;
  return column;
}

export function cutTo(cell: Span, codePoints: u32): Span {
  if (lengthOf(textOf(cell)) <= codePoints) return cell;
  let at = startOf(cell);
  for (let passed: u32 = 0; at < endOf(cell); at++) {
    if (!isContinuation(at) && passed++ === codePoints) break;
  }
  return codePoints ? spanBetween(startOf(cell), at) : emptyText();
}

function derivedCell(column: Column, reader: Reader, row: Row): Span {
  const entry = matchOf(column.lookup, row);
  switch (column.kind) {
    case COLUMN_CONSTANT:
      return column.constant;
    case COLUMN_VALUE:
      return entry ? cutTo(cellAt(entry.values, column.index), column.maxLength) : cellOf(column.onMiss, reader, row);
    case COLUMN_MATCHED:
      return booleanText(entry !== null);
    case COLUMN_KEY_PART:
      return cellAt(changetype<Entry>(entry).original, column.index);
    default:
      return spanBetween(row.start, row.endOfField(row.fieldCount - 1));
  }
}

/** For paths that are not hot enough to inline `cell`. */
export function cellOf(column: Column, reader: Reader, row: Row): Span {
  return column.cell(reader, row);
}
