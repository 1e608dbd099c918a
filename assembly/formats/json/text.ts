// Between cells and the source text of JSON values.
import { BACKSLASH, byteAt, CASE_BIT, CLOSE_BRACKET, CR, LF, LOWER_U, OPEN_BRACKET, QUOTE } from '../../ascii';
import { CELL_MARK, JSON_NESTED, JSON_NULL, JSON_STRING, LITERAL_MARK, STRING_MARK } from '../../constants';
import { Buffer } from '../../memory/buffer';
import { emptyText, NULL_CELL, textOf, withMark } from '../../memory/cell';
import { Bytes, endOf, firstLane, lengthOf, Span, spanBetween, startOf, VECTOR_BYTES } from '../../memory/span';
import {
  ESCAPE_LETTERS,
  ESCAPED_BYTES,
  isSpace,
  Json,
  kindOf,
  NULL_WORD,
  positionIn,
  skipValue,
  UNICODE_ESCAPE_BYTES,
} from './syntax';

const HEX_DIGITS = '0123456789abcdef';
const HIGH_SURROGATES: u32 = 0xd800;
const LOW_SURROGATES: u32 = 0xdc00;
const SURROGATE_COUNT: u32 = 0x400;
const REPLACEMENT_CHARACTER: u32 = 0xfffd;
const FIRST_ASTRAL: u32 = 0x10000;

const scratch = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const checked = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

function codeUnitAt(backslash: usize): u32 {
  let unit: u32 = 0;
  for (let at = backslash + 2; at < backslash + UNICODE_ESCAPE_BYTES; at++) {
    unit = (unit << 4) | <u32>positionIn(HEX_DIGITS, byteAt(at) | CASE_BIT);
  }
  return unit;
}

function appendUtf8(output: Buffer, codePoint: u32): void {
  const tails = <u32>(codePoint >= 0x80) + <u32>(codePoint >= 0x800) + <u32>(codePoint >= FIRST_ASTRAL);
  output.appendByte(tails ? (0xff80 >> tails) | (codePoint >> (6 * tails)) : codePoint);
  for (let left = tails; left > 0; left--) output.appendByte(0x80 | ((codePoint >> (6 * (left - 1))) & 0x3f));
}

/** Gives the end of the escape. Half a surrogate pair becomes U+FFFD, as in a TextEncoder. */
function appendEscaped(output: Buffer, backslash: usize): usize {
  if (byteAt(backslash + 1) !== LOWER_U) {
    output.appendByte(ESCAPED_BYTES.charCodeAt(positionIn(ESCAPE_LETTERS, byteAt(backslash + 1))));
    return backslash + 2;
  }
  const end = backslash + UNICODE_ESCAPE_BYTES;
  const unit = codeUnitAt(backslash);
  const high = unit - HIGH_SURROGATES;
  const hasNext = high < SURROGATE_COUNT && byteAt(end) === BACKSLASH && byteAt(end + 1) === LOWER_U;
  const low = hasNext ? codeUnitAt(end) - LOW_SURROGATES : SURROGATE_COUNT;
  if (low < SURROGATE_COUNT) {
    appendUtf8(output, FIRST_ASTRAL + high * SURROGATE_COUNT + low);
    return end + UNICODE_ESCAPE_BYTES;
  }
  appendUtf8(output, high < 2 * SURROGATE_COUNT ? REPLACEMENT_CHARACTER : unit);
  return end;
}

function stringCell(start: usize, end: usize): Span {
  if (start === end) return emptyText();
  if (Bytes.find(start, end, BACKSLASH) === end) return spanBetween(start, end);
  scratch.clear();
  for (let at = start; at < end; ) {
    const backslash = Bytes.find(at, end, BACKSLASH);
    scratch.append(spanBetween(at, backslash));
    at = backslash < end ? appendEscaped(scratch, backslash) : end;
  }
  return scratch.contents;
}

/** Leaves out each line break and the indent after it. No string holds a raw one, so only the layout changes. */
export function appendOnOneLine(output: Buffer, json: Span): void {
  const end = endOf(json);
  let written = output.reserve(lengthOf(json));
  for (let at = startOf(json); at < end; ) {
    const bytes = v128.load(at);
    v128.store(written, bytes);
    const breaks = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>LF)), i8x16.eq(bytes, i8x16.splat(<i8>CR)));
    const plain = v128.any_true(breaks) ? firstLane(breaks) : VECTOR_BYTES;
    written += min(plain, <u32>(end - at));
    at += plain;
    if (plain < VECTOR_BYTES) while (at < end && isSpace(byteAt(at))) at++;
  }
  output.end = written;
}

/** The cell for a value's source text, marked unless it is of `usualKind`. It may last only until the next call. */
export function jsonCell(source: Span, usualKind: i32): Span {
  const kind = kindOf(byteAt(startOf(source)));
  if (!lengthOf(source) || kind === JSON_NULL) return NULL_CELL;
  let cell = source;
  if (kind === JSON_STRING) cell = stringCell(startOf(source) + 1, endOf(source) - 1);
  if (kind === JSON_NESTED) {
    scratch.clear();
    appendOnOneLine(scratch, source);
    cell = scratch.contents;
  }
  return kind === usualKind ? cell : withMark(cell, kind === JSON_STRING ? STRING_MARK : LITERAL_MARK);
}

function appendEscape(output: Buffer, byte: u32): void {
  const short = positionIn(ESCAPED_BYTES, byte);
  output.appendByte(BACKSLASH);
  output.appendByte(short < 0 ? LOWER_U : ESCAPE_LETTERS.charCodeAt(short));
  if (short < 0)
    for (let shift = 12; shift >= 0; shift -= 4) output.appendByte(HEX_DIGITS.charCodeAt((byte >> shift) & 15));
}

function appendString(output: Buffer, text: Span): void {
  const end = endOf(text);
  let written = output.reserve(lengthOf(text) + 2);
  store<u8>(written++, QUOTE);
  for (let at = startOf(text); at < end; ) {
    const bytes = v128.load(at);
    v128.store(written, bytes);
    const plain = min(Json.plainLength(bytes), <u32>(end - at));
    written += plain;
    at += plain;
    if (plain === VECTOR_BYTES || at === end) continue;
    output.end = written;
    appendEscape(output, byteAt(at++));
    written = output.reserve(<u32>(end - at) + 1);
  }
  store<u8>(written, QUOTE);
  output.end = written + 1;
}

/** Whether the text is one whole value. It is copied, since the grammar needs a zero after it. */
function isJson(text: Span): bool {
  checked.clear();
  checked.append(text);
  store<u8>(checked.end, 0);
  return skipValue(checked.start) === checked.end;
}

/**
 * Appends the elements of a cell that is marked as JSON, as a packed list of their texts. Gives false if it is no
 * array.
 */
export function appendElements(output: Buffer, cell: Span): bool {
  const start = startOf(cell);
  if (!lengthOf(cell) || byteAt(start) !== <u32>LITERAL_MARK || byteAt(start + 1) !== OPEN_BRACKET) return false;
  if (!isJson(textOf(cell))) return false;
  for (let at = checked.start; byteAt(at) !== CLOSE_BRACKET; at = Json.skipSpace(at)) {
    const element = Json.skipSpace(at + 1);
    if (byteAt(element) === CLOSE_BRACKET) break;
    at = skipValue(element);
    output.appendByte(CELL_MARK);
    output.append(textOf(jsonCell(spanBetween(element, at), JSON_STRING)));
  }
  return true;
}

/** Text that is not of the kind that it claims, such as NaN among numbers, is written as a string. */
export function appendValue(output: Buffer, cell: Span, usualKind: i32): void {
  if (!lengthOf(cell)) {
    store<u32>(output.reserve(4), NULL_WORD);
    output.end += 4;
    return;
  }
  const first = byteAt(startOf(cell));
  const text = textOf(cell);
  const isLiteral =
    first === <u32>LITERAL_MARK || (usualKind !== JSON_STRING && text === cell && kindOf(first) === usualKind);
  if (isLiteral && isJson(text)) appendOnOneLine(output, text);
  else appendString(output, text);
}
