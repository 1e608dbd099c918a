// Booleans, UUIDs and infinity. Each writer gives the end of the canonical text that it wrote, or 0 if the text is not
// one.
import { byteAt, CASE_BIT, CLOSE_BRACE, isHexDigit, MINUS, OPEN_BRACE, PLUS, startsWithWord, ZERO } from '../ascii';
import { Bytes, endOf, lengthOf, Span, spanOf, startOf } from '../memory/span';

const TRUE_FALSE = memory.data<u8>([0x74, 0x72, 0x75, 0x65, 0x66, 0x61, 0x6c, 0x73, 0x65]);
const INFINITY = 'infinity';
const UUID_DIGITS: u32 = 32;
/** Bit n is set where a dash stands before digit n: 8-4-4-4-12. */
const UUID_DASHES: u32 = (1 << 8) | (1 << 12) | (1 << 16) | (1 << 20);

export function booleanText(value: bool): Span {
  return value ? spanOf(TRUE_FALSE, 4) : spanOf(TRUE_FALSE + 4, 5);
}

function spells(text: Span, word: string, digit: u32): bool {
  const first = byteAt(startOf(text));
  // PostgreSQL exports only the first letter.
  if (lengthOf(text) === 1) return first === ZERO + digit || (first | CASE_BIT) === <u32>word.charCodeAt(0);
  return lengthOf(text) === <u32>word.length && startsWithWord(startOf(text), endOf(text), word);
}

export function writeBoolean(text: Span, target: usize): usize {
  const isTrue = spells(text, 'true', 1);
  if (!isTrue && !spells(text, 'false', 0)) return 0;
  return Bytes.copy(target, startOf(booleanText(isTrue)), lengthOf(booleanText(isTrue)));
}

export function writeUuid(text: Span, target: usize): usize {
  const isBraced = byteAt(startOf(text)) === OPEN_BRACE && byteAt(endOf(text) - 1) === CLOSE_BRACE;
  let at = startOf(text) + <usize>isBraced;
  let written = target;
  for (let digit: u32 = 0; digit < UUID_DIGITS; digit++) {
    if ((UUID_DASHES >> digit) & 1) {
      if (byteAt(at) === MINUS) at++;
      store<u8>(written++, MINUS);
    }
    const byte = byteAt(at++);
    if (!isHexDigit(byte)) return 0;
    store<u8>(written++, byte | CASE_BIT);
  }
  return at === endOf(text) - <usize>isBraced ? written : 0;
}

/** 1 for `infinity` and -1 for `-infinity`, in any case; otherwise 0. */
export function signOfInfinity(text: Span): i32 {
  const first = byteAt(startOf(text));
  const start = startOf(text) + <usize>(first === MINUS || first === PLUS);
  if (endOf(text) - start !== <usize>INFINITY.length || !startsWithWord(start, endOf(text), INFINITY)) return 0;
  return first === MINUS ? -1 : 1;
}
