// What each character is to fuzzy matching. These are fixed lists of code points, so that every runtime gives the same
// answer.
import { APOSTROPHE, byteAt, CASE_BIT, COMMA, LOWER_A, MINUS, POINT, SLASH, SPACE, ZERO } from '../../ascii';
import { characterLength, decode } from '../../keys/fold';

export const OPEN_PARENTHESIS: u32 = 0x28;
export const CLOSE_PARENTHESIS: u32 = 0x29;
export const SHARP: u32 = 0x23;

export function isBetween(code: u32, first: u32, last: u32): bool {
  return code - first <= last - first;
}

/** Arabic, Persian, Indic and Thai digits, and the typographer's forms of signs, count as their ASCII ones. */
function plainOf(code: u32): u32 {
  if (code < 0x660 || code > 0x266f) return code === 0xa0 ? SPACE : code;
  if (isBetween(code, 0x660, 0x669) || isBetween(code, 0x6f0, 0x6f9) || isBetween(code, 0xe50, 0xe59)) {
    return ZERO + (code & 0xf);
  }
  if (isBetween(code, 0x966, 0xdef) && isBetween(code & 0x7f, 0x66, 0x6f)) return ZERO + (code & 0xf) - 6;
  if (code === 0x66b) return POINT;
  if (code === 0x66c) return COMMA;
  if (code === 0x2013 || code === 0x2212) return MINUS;
  if (code === 0x2019) return APOSTROPHE;
  if (code === 0x2044) return SLASH;
  return code === 0x266f ? SHARP : code;
}

function wideCodeAt(at: usize): u32 {
  return plainOf(decode(at, characterLength(at)));
}

/** The end of a text reads as a space. */
export function codeAt(at: usize, end: usize): u32 {
  if (at >= end) return SPACE;
  return byteAt(at) < 0x80 ? byteAt(at) : wideCodeAt(at);
}

export function after(at: usize): usize {
  return at + (byteAt(at) < 0x80 ? 1 : characterLength(at));
}

/** Latin-1's signs, the Arabic comma, the danda, the blocks of punctuation and symbols, and emoji. */
function isWideSymbol(code: u32): bool {
  if (code < 0x2000) return code < 0xc0 || code === 0xd7 || code === 0xf7 || code === 0x60c || code === 0x964;
  return (
    code < 0x2c00 ||
    isBetween(code, 0x3000, 0x3020) ||
    code === 0x30fb ||
    isBetween(code, 0xfe00, 0xff0f) ||
    isBetween(code, 0x1f000, 0x1faff)
  );
}

export function isAsciiLetter(code: u32): bool {
  return (code | CASE_BIT) - LOWER_A < 26;
}

export function isLetter(code: u32): bool {
  return code < 0x80 ? isAsciiLetter(code) : !isWideSymbol(code);
}

/** Latin, Greek and Cyrillic, in which codes are written. */
export function isAlphabetic(letter: u32): bool {
  return letter < 0x530;
}

/** Chinese characters have no spaces between them, and each says about as much as a word. */
export function isIdeograph(code: u32): bool {
  return code >= 0x3400 && (code <= 0x9fff || isBetween(code, 0xf900, 0xfaff) || isBetween(code, 0x20000, 0x3ffff));
}

/** Currencies, < > ≤ ≥ and ² ³, which change what a number means. */
export function isQualifier(code: u32): bool {
  if (code < 0x80) return code === 0x24 || code === 0x3c || code === 0x3e;
  if (code < 0x100) return code === 0xa3 || code === 0xa5 || code === 0xb2 || code === 0xb3;
  return isBetween(code, 0x20a0, 0x20c0) || isBetween(code, 0x2264, 0x2265);
}
