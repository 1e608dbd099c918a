export const TAB: u32 = 0x09;
export const LF: u32 = 0x0a;
export const CR: u32 = 0x0d;
export const SPACE: u32 = 0x20;
export const EXCLAMATION_MARK: u32 = 0x21;
export const QUOTE: u32 = 0x22;
export const APOSTROPHE: u32 = 0x27;
export const PLUS: u32 = 0x2b;
export const COMMA: u32 = 0x2c;
export const MINUS: u32 = 0x2d;
export const POINT: u32 = 0x2e;
export const SLASH: u32 = 0x2f;
export const ZERO: u32 = 0x30;
export const COLON: u32 = 0x3a;
export const EQUALS: u32 = 0x3d;
export const QUESTION_MARK: u32 = 0x3f;
export const AT_SIGN: u32 = 0x40;
export const UPPER_A: u32 = 0x41;
export const UPPER_T: u32 = 0x54;
export const UPPER_Z: u32 = 0x5a;
export const OPEN_BRACKET: u32 = 0x5b;
export const BACKSLASH: u32 = 0x5c;
export const CLOSE_BRACKET: u32 = 0x5d;
export const LOWER_A: u32 = 0x61;
export const LOWER_E: u32 = 0x65;
export const LOWER_F: u32 = 0x66;
export const LOWER_N: u32 = 0x6e;
export const LOWER_T: u32 = 0x74;
export const LOWER_U: u32 = 0x75;
export const OPEN_BRACE: u32 = 0x7b;
export const CLOSE_BRACE: u32 = 0x7d;
export const TILDE: u32 = 0x7e;
export const CASE_BIT: u32 = 0x20;
/** Both bytes, as one little-endian load sees them. */
export const CRLF: u32 = CR | (LF << 8);

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

export function isDigit(byte: u32): bool {
  return byte - ZERO < 10;
}

export function isHexDigit(byte: u32): bool {
  return isDigit(byte) || (byte | CASE_BIT) - LOWER_A < 6;
}

export function skipDigits(start: usize, end: usize): usize {
  let at = start;
  while (at < end && isDigit(byteAt(at))) at++;
  return at;
}

/** Whether the text starts with a lower-case word, in any case. */
export function startsWithWord(start: usize, end: usize, word: string): bool {
  if (end - start < <usize>word.length) return false;
  for (let i = 0; i < word.length; i++) {
    if ((byteAt(start + i) | CASE_BIT) !== <u32>word.charCodeAt(i)) return false;
  }
  return true;
}
