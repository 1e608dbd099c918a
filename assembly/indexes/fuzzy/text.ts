// A key as fuzzy matching sees it: a list of words, each of 16-bit units and of a kind. read.ts makes it.
import { FUZZY_LETTERS, FUZZY_WORDS } from '../../constants';

export const WORD_BYTES: u32 = 8;
export const HEADER_BYTES: u32 = 16;
export const MOST_TEXT_BYTES: u32 = HEADER_BYTES + FUZZY_WORDS * WORD_BYTES + 2 * (FUZZY_LETTERS + FUZZY_WORDS + 4);

// The bits of a word's kind. An ordinary word has none.
export const NUMERIC: u8 = 1;
/** The end of C++, C# and A-. */
export const SIGN: u8 = 2;
/** A word in which each letter counts: one letter, a unit, a Roman numeral, or the letters of FFZ-9005. */
export const CODE: u8 = 4;
/** A code of one letter that is joined to a number, as in 12a. */
export const SUFFIX: u8 = 8;
/** A code with a point after it, which may stand for a longer word. */
export const SHORTENED: u8 = 16;
export const IDEOGRAPH: u8 = 32;
/** A part of a number after its first, as in 1/2 and 03.12.2020. */
export const LATER_PART: u8 = 64;

@unmanaged
export class Word {
  weight: f32;
  /** Where its first letter is in the text's units. */
  start: u16;
  length: u8;
  kind: u8;

  @inline get isNumber(): bool {
    return (this.kind & NUMERIC) !== 0;
  }
}

/** After these fields come the units, which are the words with a space on each side, and then a Word for each. */
@unmanaged
export class Text {
  /** Of the letters alone, so it is the same however they are spaced. */
  hash: u32;
  letterCount: u32;
  wordCount: u32;
  wordsOffset: u16;
  /** The kinds of all its words. */
  kinds: u8;
  ideographs: u8;

  @inline get units(): usize {
    return changetype<usize>(this) + HEADER_BYTES;
  }

  @inline get unitCount(): u32 {
    return this.letterCount + this.wordCount + 1;
  }

  @inline get bytes(): u32 {
    return <u32>this.wordsOffset + this.wordCount * WORD_BYTES;
  }

  @inline unit(at: u32): u32 {
    return load<u16>(this.units + at * 2);
  }

  @inline firstUnit(nth: u32): u32 {
    return this.unit(this.word(nth).start);
  }

  @inline word(nth: u32): Word {
    return changetype<Word>(changetype<usize>(this) + this.wordsOffset + nth * WORD_BYTES);
  }
}

export function mixed(hash: u32, unit: u32): u32 {
  return rotl((hash ^ unit) * 0x9e3779b1, 15);
}
