// Two cells match when their canonical forms are the same bytes. A Form says how to get there: by a rule for text,
// or by parsing for the other types.
import {
  EMPTY_MARK,
  TYPE_BOOLEAN,
  TYPE_DECIMAL,
  TYPE_INTEGER,
  TYPE_TEXT,
  TYPE_TIMESTAMP,
  TYPE_UUID,
} from '../../src/kernel/constants';
import { byteAt, UPPER_Z } from '../ascii';
import { Buffer } from '../memory/buffer';
import { create, Scope } from '../memory/scope';
import { Bytes, endOf, lengthOf, Span, spanBetween, spanOf, startOf, textOf } from '../memory/span';
import { writeDate } from './date';
import { FOLD_GROWTH, Folding, fold } from './fold';
import { writeBoolean, writeUuid } from './literal';
import { writeNumber, writeSortableNumber } from './number';
import { trim, trimWhiteSpace } from './trim';

/** What a typed value may gain: a date grows a time, and a UUID its dashes. */
const TYPED_GROWTH_BYTES: u32 = 40;

const canonical = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

@unmanaged
export class Form {
  /** For a date, the compiled format. For a number, its decimal mark and its group mark or 0. */
  format: Span;
  type: i32;
  folding: Folding | null;
  trims: i32;
  isStrict: bool;

  /** Appends nothing for NULL. Gives false if the cell does not parse. */
  @inline append(buffer: Buffer, cell: Span): bool {
    if (!this.isStrict) return appendChanged(this, buffer, cell);
    buffer.append(cell);
    return true;
  }
}

export function newForm(scope: Scope, type: i32, folding: Folding | null, trims: i32, format: Span): Form {
  const form = create<Form>(scope);
  form.type = type;
  form.folding = folding;
  form.trims = trims;
  form.format = format;
  form.isStrict = type === TYPE_TEXT && !folding && !trims;
  return form;
}

function writeText(form: Form, text: Span, target: usize): usize {
  const folding = form.folding;
  const end = folding ? fold(folding, text, target) : Bytes.copy(target, startOf(text), lengthOf(text));
  const kept = trim(spanBetween(target, end), form.trims);
  if (startOf(kept) !== target) memory.copy(target, startOf(kept), lengthOf(kept));
  if (lengthOf(kept)) return target + lengthOf(kept);
  store<u8>(target, EMPTY_MARK);
  return target + 1;
}

function isNumeric(form: Form): bool {
  return form.type === TYPE_INTEGER || form.type === TYPE_DECIMAL;
}

function writeTyped(form: Form, text: Span, target: usize): usize {
  if (!lengthOf(text)) return target;
  const marks = startOf(form.format);
  if (isNumeric(form)) return writeNumber(text, byteAt(marks), byteAt(marks + 1), form.type === TYPE_INTEGER, target);
  if (form.type === TYPE_BOOLEAN) return writeBoolean(text, target);
  if (form.type === TYPE_UUID) return writeUuid(text, target);
  return writeDate(text, form.format, form.type === TYPE_TIMESTAMP, target);
}

function appendChanged(form: Form, buffer: Buffer, cell: Span): bool {
  if (!lengthOf(cell)) return true;
  const target = buffer.room(lengthOf(cell) * FOLD_GROWTH + TYPED_GROWTH_BYTES);
  const text = textOf(cell);
  const end = form.type === TYPE_TEXT ? writeText(form, text, target) : writeTyped(form, trimWhiteSpace(text), target);
  if (end) buffer.end = end;
  return end !== 0;
}

/** Like `append`, but the bytes sort as the values do. */
export function appendSortable(form: Form, buffer: Buffer, cell: Span): bool {
  canonical.clear();
  if (!form.append(canonical, cell)) return false;
  const value = canonical.contents;
  if (!lengthOf(value)) return true;
  if (isNumeric(form)) buffer.end = writeSortableNumber(value, buffer.room(lengthOf(value) + 2));
  else if (!lengthOf(textOf(value))) buffer.appendByte(0);
  else {
    // A Z would sort after the point of a fraction. Without it, a local time orders as if it were UTC.
    const hasZone = form.type === TYPE_TIMESTAMP && byteAt(endOf(value) - 1) === UPPER_Z;
    buffer.append(spanOf(startOf(value), lengthOf(value) - <u32>hasZone));
  }
  return true;
}
