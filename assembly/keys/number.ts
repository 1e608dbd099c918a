// Numbers are compared as canonical text, so they are exact at any length: no plus, no grouping, no leading or
// trailing zeros, and a point only before a fraction.
import { byteAt, CASE_BIT, LOWER_E, MINUS, PLUS, POINT, skipDigits, ZERO } from '../ascii';
import { Buffer } from '../memory/buffer';
import { Bytes, endOf, lengthOf, Span, spanBetween, startOf } from '../memory/span';

/** So that the count of digits fits the first byte of a sortable number. */
const MOST_WHOLE_DIGITS: usize = 120;
const SORTABLE_ZERO: u32 = 0x80;
/** Sorts after every inverted digit and point, so that -1 comes after -1.5. */
const NEGATIVE_END: u8 = 0xfe;
export const LARGEST_EXPONENT = 120;

const shifted = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** Passes groups such as `,234,567`, or the Indian `,23,456`. Gives 0 if they are malformed. */
function skipGroups(start: usize, end: usize, groupMark: u32): usize {
  let at = start;
  let digits: usize = 3;
  while (at < end && byteAt(at) === groupMark) {
    const groupEnd = skipDigits(at + 1, end);
    digits = groupEnd - at - 1;
    if (digits < 2 || digits > 3) return 0;
    at = groupEnd;
  }
  return digits === 3 ? at : 0;
}

/** Gives the end of what it wrote, or 0 if the text is no such number. `groupMark` may be 0. */
export function writeNumber(text: Span, decimalMark: u32, groupMark: u32, isInteger: bool, target: usize): usize {
  const end = endOf(text);
  let start = startOf(text);
  const isNegative = byteAt(start) === MINUS;
  if (isNegative || byteAt(start) === PLUS) start++;

  let wholeEnd = skipDigits(start, end);
  const isGrouped = groupMark !== 0 && wholeEnd < end && byteAt(wholeEnd) === groupMark;
  if (isGrouped) {
    if (wholeEnd === start || wholeEnd - start > 3 || byteAt(start) === ZERO) return 0;
    wholeEnd = skipGroups(wholeEnd, end, groupMark);
    if (!wholeEnd) return 0;
  }
  const fraction = min(wholeEnd + 1, end);
  if (wholeEnd < end && (byteAt(wholeEnd) !== decimalMark || skipDigits(fraction, end) < end)) return 0;
  if (wholeEnd === start && fraction === end) return 0;

  let fractionEnd = end;
  while (fractionEnd > fraction && byteAt(fractionEnd - 1) === ZERO) fractionEnd--;
  while (start < wholeEnd && byteAt(start) === ZERO) start++;
  const hasFraction = fractionEnd > fraction;
  if ((isInteger && hasFraction) || wholeEnd - start > MOST_WHOLE_DIGITS) return 0;

  let written = target;
  if (isNegative && (start < wholeEnd || hasFraction)) store<u8>(written++, MINUS);
  if (start === wholeEnd) store<u8>(written++, ZERO);
  else if (!isGrouped) written = Bytes.copy(written, start, <u32>(wholeEnd - start));
  else for (; start < wholeEnd; start++) if (byteAt(start) !== groupMark) store<u8>(written++, byteAt(start));
  if (!hasFraction) return written;
  store<u8>(written, POINT);
  return Bytes.copy(written + 1, fraction, <u32>(fractionEnd - fraction));
}

/** Gives a value beyond LARGEST_EXPONENT if the text is no exponent. */
function readExponent(start: usize, end: usize): i32 {
  const isNegative = byteAt(start) === MINUS;
  let at = start + <usize>(isNegative || byteAt(start) === PLUS);
  if (at >= end || skipDigits(at, end) < end) return i32.MAX_VALUE;
  let value = 0;
  for (; at < end && value <= LARGEST_EXPONENT; at++) value = value * 10 + <i32>(byteAt(at) - ZERO);
  return isNegative ? -value : value;
}

/** A canonical number with its point moved to the right, padded with zeros as needed. */
function shiftPoint(number: Span, places: i32): Span {
  shifted.clear();
  const isNegative = byteAt(startOf(number)) === MINUS;
  if (isNegative) shifted.appendByte(MINUS);
  const start = startOf(number) + <usize>isNegative;
  const wholeDigits = <i32>(skipDigits(start, endOf(number)) - start);
  const digits = max(wholeDigits, <i32>(endOf(number) - start) - 1);
  const point = wholeDigits + places;
  for (let nth = min(0, point); nth < max(digits, point); nth++) {
    if (nth === point) shifted.appendByte(POINT);
    shifted.appendByte(nth < 0 || nth >= digits ? ZERO : byteAt(start + nth + <usize>(nth >= wholeDigits)));
  }
  return shifted.contents;
}

/** Like `writeNumber`, for a number such as `1.5E+03`. */
export function writeScientific(text: Span, decimalMark: u32, target: usize): usize {
  const end = endOf(text);
  let letter = startOf(text);
  while (letter < end && (byteAt(letter) | CASE_BIT) !== LOWER_E) letter++;
  const exponent = readExponent(letter + 1, end);
  if (abs(exponent) > LARGEST_EXPONENT) return 0;
  const written = writeNumber(spanBetween(startOf(text), letter), decimalMark, 0, false, target);
  return written ? writeNumber(shiftPoint(spanBetween(target, written), exponent), POINT, 0, false, target) : 0;
}

/** Rewrites a canonical number so that bytes sort as the numbers do: the count of whole digits goes first. */
export function writeSortableNumber(number: Span, target: usize): usize {
  const isNegative = byteAt(startOf(number)) === MINUS;
  const start = startOf(number) + <usize>isNegative;
  const end = endOf(number);
  const wholeDigits = <u32>(Bytes.find(start, end, POINT) - start);
  store<u8>(target, isNegative ? SORTABLE_ZERO - wholeDigits : SORTABLE_ZERO + wholeDigits);
  if (!isNegative) return Bytes.copy(target + 1, start, lengthOf(number));
  let written = target + 1;
  for (let at = start; at < end; at++) store<u8>(written++, ~byteAt(at));
  store<u8>(written, NEGATIVE_END);
  return written + 1;
}
