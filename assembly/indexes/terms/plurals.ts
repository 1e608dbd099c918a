// Which words of a text are plurals of a term.
import { byteAt, CASE_BIT, LOWER_A, UPPER_A } from '../../ascii';
import { positionIn } from '../../formats/json/syntax';
import { LETTERS } from '../../keys/fold';
import { endOf, lengthOf, Span, startOf } from '../../memory/span';

export const CODE_LETTERS: u32 = 2;

export function isLetter(byte: u32): bool {
  return (byte | CASE_BIT) - LOWER_A < <u32>LETTERS;
}

/** Two capitals, such as LA. With an s, too many of them spell some other word. */
export function isCode(written: Span): bool {
  if (lengthOf(written) !== CODE_LETTERS) return false;
  return byteAt(startOf(written)) - UPPER_A < <u32>LETTERS && byteAt(endOf(written) - 1) - UPPER_A < <u32>LETTERS;
}

/** Whether the letter that is `back` places from the end is one of `letters`. */
function hasAt(word: Span, back: u32, letters: string): bool {
  return positionIn(letters, byteAt(endOf(word) - back) | CASE_BIT) >= 0;
}

export function hasPlural(word: Span): bool {
  return lengthOf(word) >= 2 && isLetter(byteAt(endOf(word) - 1));
}

export function takesS(word: Span): bool {
  return !hasAt(word, 1, 'sxz');
}

export function takesEs(word: Span): bool {
  return hasAt(word, 1, 'sxzo') || (hasAt(word, 1, 'h') && hasAt(word, 2, 'cs'));
}

export function takesIes(word: Span): bool {
  return hasAt(word, 1, 'y') && !hasAt(word, 2, 'aeiou');
}
