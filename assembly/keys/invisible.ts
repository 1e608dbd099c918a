// Characters that cannot be seen. No rule ignores them: they are taken out only to explain a miss.
import { byteAt, SPACE, TILDE } from '../ascii';
import { characterLength, decode } from './fold';
import { isWhiteSpace } from './trim';

/** The first and last code of each run of controls, and of Unicode's Default_Ignorable_Code_Point property. */
const RUNS: StaticArray<u32> = [
  0x0, 0x1f, 0x7f, 0x9f, 0xad, 0xad, 0x34f, 0x34f, 0x61c, 0x61c, 0x115f, 0x1160, 0x17b4, 0x17b5, 0x180b, 0x180f, 0x200b,
  0x200f, 0x202a, 0x202e, 0x2060, 0x206f, 0x3164, 0x3164, 0xfe00, 0xfe0f, 0xfeff, 0xfeff, 0xffa0, 0xffa0, 0xfff0,
  0xfff8, 0x1bca0, 0x1bca3, 0x1d173, 0x1d17a, 0xe0000, 0xe0fff,
];

function isInvisible(code: u32): bool {
  for (let at = 0; at < RUNS.length && code >= unchecked(RUNS[at]); at += 2) {
    if (code <= unchecked(RUNS[at + 1])) return true;
  }
  return false;
}

/** Makes all white space plain and drops what is invisible, in place. Gives the new end. */
export function keepVisible(start: usize, end: usize): usize {
  let written = start;
  for (let at = start; at < end; ) {
    if (byteAt(at) - SPACE <= TILDE - SPACE) {
      store<u8>(written++, byteAt(at++));
      continue;
    }
    const length = characterLength(at);
    if (isWhiteSpace(at)) store<u8>(written++, SPACE);
    else if (!isInvisible(decode(at, length))) {
      if (written !== at) memory.copy(written, at, length);
      written += length;
    }
    at += length;
  }
  return written;
}
