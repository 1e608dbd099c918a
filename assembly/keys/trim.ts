import { byteAt, CR, isDigit, SPACE, TAB, ZERO } from '../ascii';
import { TRIM_BOTH, TRIM_TRAILING, TRIM_ZEROS } from '../constants';
import { endOf, Span, spanBetween, startOf } from '../memory/span';
import { characterLength, decode } from './fold';

/** Unicode's White_Space property. */
export function isWhiteSpace(at: usize): bool {
  const code = decode(at, characterLength(at));
  if (code < 0x80) return code === SPACE || (code >= TAB && code <= CR);
  if (code < 0x2000) return code === 0x85 || code === 0xa0 || code === 0x1680;
  return code <= 0x200a || code === 0x2028 || code === 0x2029 || code === 0x202f || code === 0x205f || code === 0x3000;
}

export function isContinuation(at: usize): bool {
  return (byteAt(at) & 0xc0) === 0x80;
}

function isVisibleAscii(at: usize): bool {
  return load<i8>(at) > <i8>SPACE;
}

export function trimWhiteSpace(text: Span): Span {
  let start = startOf(text);
  let end = endOf(text);
  while (start < end && !isVisibleAscii(start) && isWhiteSpace(start)) start += characterLength(start);
  while (start < end && !isVisibleAscii(end - 1)) {
    let last = end - 1;
    while (last > start && isContinuation(last)) last--;
    if (!isWhiteSpace(last)) break;
    end = last;
  }
  return spanBetween(min(start, end), end);
}

/** The last steps of a rule, on text that is folded already. */
export function trim(text: Span, trims: i32): Span {
  const trimmed = trims & TRIM_BOTH ? trimWhiteSpace(text) : text;
  let start = startOf(trimmed);
  let end = endOf(trimmed);
  if (trims & TRIM_TRAILING) while (end > start && byteAt(end - 1) === SPACE) end--;
  // A zero is dropped only before another digit: `000` becomes `0`, and `0A` stays apart from `A`.
  if (trims & TRIM_ZEROS) while (start + 1 < end && byteAt(start) === ZERO && isDigit(byteAt(start + 1))) start++;
  return spanBetween(start, end);
}
