// Reads a number in a text, and gives each value one spelling: 1,50 and 1.5 are 1.5, 2,000 is 2000, and 1½ is 1/1/2.
// A number of several parts, such as a fraction, a date or a version, has a slash between each two.
import { APOSTROPHE, byteAt, COMMA, isDigit, MINUS, POINT, SLASH, SPACE, skipDigits, ZERO } from '../../ascii';
import { after, codeAt, isBetween } from './characters';

/** A longer run is cut into several numbers. */
const MOST_BYTES: u32 = 28;
const GROUP_DIGITS: u32 = 3;
/** The digits of ¼ to ¾, and of ⅓ to ⅞. */
const FRACTIONS = '141234132315253545165618385878';

export const NUMBER = memory.data(MOST_BYTES + 8);
/** Where the spelling that `readNumber` left at NUMBER ends. */
export let numberEnd: usize = 0;

function put(byte: u32): void {
  store<u8>(numberEnd++, byte);
}

/** Where a character's digits are in FRACTIONS, or -1. */
function fractionOf(code: u32): i32 {
  if (isBetween(code, 0xbc, 0xbe)) return 2 * (code - 0xbc);
  return isBetween(code, 0x2153, 0x215e) ? 6 + 2 * (code - 0x2153) : -1;
}

function isNumeral(code: u32): bool {
  return isDigit(code) || fractionOf(code) >= 0;
}

/** A minus or a point belongs to a number only if it stands apart from what is before it: not in A-4 or No.5. */
export function startsNumber(at: usize, end: usize, isApart: bool): bool {
  if (!isApart) return isNumeral(codeAt(at, end));
  const digits = codeAt(at, end) === MINUS ? after(at) : at;
  return codeAt(digits, end) === POINT ? isDigit(codeAt(after(digits), end)) : isNumeral(codeAt(digits, end));
}

function startsFraction(at: usize, end: usize): bool {
  const code = codeAt(at, end);
  if (!isDigit(code)) return fractionOf(code) >= 0;
  return codeAt(after(at), end) === SLASH && isDigit(codeAt(after(after(at)), end));
}

/** Whether the number goes on after this mark, as in 1.5, 1'000 and 1 1/2. */
function goesOn(mark: u32, next: usize, end: usize): bool {
  if (mark === SPACE || mark === MINUS) return startsFraction(next, end);
  return (mark === POINT || mark === COMMA || mark === SLASH || mark === APOSTROPHE) && isDigit(codeAt(next, end));
}

function putFraction(fraction: i32): void {
  if (numberEnd > NUMBER && isDigit(byteAt(numberEnd - 1))) put(SLASH);
  put(FRACTIONS.charCodeAt(fraction));
  put(SLASH);
  put(FRACTIONS.charCodeAt(fraction + 1));
}

/** Three digits after a mark are thousands, unless what is before it rules that out, as in 0.125 and 1234.567. */
function ungroup(digits: usize): void {
  let at = skipDigits(digits, numberEnd);
  const mark = byteAt(at);
  if (byteAt(digits) === ZERO || at - digits > GROUP_DIGITS || mark === SLASH) return;
  for (; at < numberEnd && byteAt(at) === mark; at += GROUP_DIGITS) {
    if (skipDigits(at + 1, numberEnd) !== at + 1 + GROUP_DIGITS) return;
    memory.copy(at, at + 1, --numberEnd - at);
  }
}

function tidyMarks(digits: usize): void {
  const first = skipDigits(digits, numberEnd);
  if (first === numberEnd) return;
  if ((byteAt(first) === POINT || byteAt(first) === COMMA) && skipDigits(first + 1, numberEnd) === numberEnd) {
    store<u8>(first, POINT);
    while (byteAt(numberEnd - 1) === ZERO) numberEnd--;
    if (numberEnd === first + 1) numberEnd = first;
    return;
  }
  for (let at = first; at < numberEnd; at = skipDigits(at + 1, numberEnd)) store<u8>(at, SLASH);
}

/** Call it where `startsNumber`. Gives where the number ends in the text. */
export function readNumber(start: usize, end: usize): usize {
  let at = start;
  numberEnd = NUMBER;
  if (codeAt(at, end) === MINUS) {
    put(MINUS);
    at = after(at);
  }
  const digits = numberEnd;
  if (codeAt(at, end) === POINT) put(ZERO);
  for (; at < end && numberEnd < NUMBER + MOST_BYTES; at = after(at)) {
    const code = codeAt(at, end);
    if (isDigit(code)) put(code);
    else if (fractionOf(code) >= 0) putFraction(fractionOf(code));
    else if (goesOn(code, after(at), end)) put(code);
    else break;
  }
  ungroup(digits);
  tidyMarks(digits);
  return at;
}
