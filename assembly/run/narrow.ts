// The second half of a range lookup: from the group of rows that a key found, to the one whose range holds the value.
import { appendSortable } from '../key/form';
import { Buffer } from '../memory/buffer';
import { Span, spanOf } from '../memory/span';
import { Row } from '../scan/batch';
import { Reader } from '../scan/reader';
import { probeAt } from '../table/probe';
import { findAllInRange } from '../table/ranges';
import { cellOf } from './column';
import { KeyPart } from './keys';

const values = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** Gives a span by its offset in `values`. It is empty for NULL, and for a value that does not parse. */
function appendValue(range: KeyPart, reader: Reader, row: Row): Span {
  const offset = values.length;
  if (!appendSortable(range.form, values, cellOf(range.column, reader, row))) row.verdict = range.onInvalid;
  return spanOf(offset, values.length - offset);
}

/** A row whose NULL key kept it from being probed must still have a value that parses, as in the other modes. */
export function checkRangeValues(range: KeyPart, reader: Reader, rows: usize, rowCount: u32): void {
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    values.clear();
    if (!row.verdict) appendValue(range, reader, row);
  }
}

export function narrowToRange(range: KeyPart, reader: Reader, count: u32): void {
  values.clear();
  for (let i: u32 = 0; i < count; i++) probeAt(i).key = appendValue(range, reader, probeAt(i).row);
  // The buffer has stopped moving, so the offsets can become addresses.
  for (let i: u32 = 0; i < count; i++) probeAt(i).key += values.start;
  findAllInRange(count);
}
