// Says whether two texts name different things however alike they look: by their numbers, their signs or their codes.
// What only one text has is no conflict, since it may have been left out of the other. Signs and suffixes are the
// exceptions: C is not C++, and 12 is not 12a.
import { isDigit, POINT, SLASH, SPACE, ZERO } from '../../ascii';
import { FUZZY_WORDS } from '../../constants';
import { INITIAL, OTHER_LIKENESS, PATTERN_LIKENESS } from './compare';
import { CODE, NUMERIC, SHORTENED, SIGN, SUFFIX, Text, Word } from './text';

/** Of numbers or signs, which is the graver kind. */
export const NUMBER_CONFLICT: u32 = 2;
const CODE_CONFLICT: u32 = 1;
/** A number this long may be written in pieces. A shorter one may not: 1 2 is not 12. */
const FEWEST_JOINED_DIGITS: u8 = 4;

/** A byte for each word: whether it is a number that has no partner yet. */
const INPUT_FREE = memory.data(FUZZY_WORDS + 1);
const ROW_FREE = memory.data(FUZZY_WORDS + 1);

function freeNumbers(text: Text, free: usize): void {
  for (let nth: u32 = 0; nth < text.wordCount; nth++) store<bool>(free + nth, text.word(nth).isNumber);
  store<bool>(free + text.wordCount, false);
}

function afterZeros(text: Text, word: Word): u32 {
  let at: u32 = word.start;
  while (text.unit(at) === ZERO && isDigit(text.unit(at + 1))) at++;
  return at;
}

/** The place of the row's first free number that has this value, or -1. */
function partnerOf(input: Text, number: Word, row: Text): i32 {
  const start = afterZeros(input, number);
  for (let place: u32 = 0; place < row.wordCount; place++) {
    if (!load<bool>(ROW_FREE + place)) continue;
    for (let at = start, other = afterZeros(row, row.word(place)); input.unit(at) === row.unit(other++); at++) {
      if (input.unit(at) === SPACE) return place;
    }
  }
  return -1;
}

/** How many free numbers from `first` on spell `whole`, as 555 0123 spells 5550123 and 8 1 spells 8/1. */
function piecesOf(text: Text, whole: Word, other: Text, otherFree: usize, first: u32): u32 {
  let last = first;
  let at: u32 = other.word(first).start;
  for (let own: u32 = whole.start; text.unit(own) !== SPACE; own++, at++) {
    const unit = text.unit(own);
    if (other.unit(at) === SPACE) {
      if (!load<bool>(otherFree + ++last)) return 0;
      if (unit === POINT || unit === SLASH) continue;
      if (whole.length < FEWEST_JOINED_DIGITS) return 0;
      at++;
    }
    if (other.unit(at) !== unit) return 0;
  }
  return other.unit(at) === SPACE ? last + 1 - first : 0;
}

function pairWithPieces(text: Text, free: usize, other: Text, otherFree: usize): void {
  for (let nth: u32 = 0; nth < text.wordCount; nth++) {
    for (let first: u32 = 0; load<bool>(free + nth) && first < other.wordCount; first++) {
      const pieces = load<bool>(otherFree + first) ? piecesOf(text, text.word(nth), other, otherFree, first) : 0;
      if (!pieces) continue;
      store<bool>(free + nth, false);
      memory.fill(otherFree + first, 0, pieces);
    }
  }
}

function hasFree(text: Text, free: usize): bool {
  for (let nth: u32 = 0; nth < text.wordCount; nth++) if (load<bool>(free + nth)) return true;
  return false;
}

/** A neighbour is known by its first letter, so that it may be shortened. All numbers are alike, and none is 0. */
function markOf(text: Text, nth: u32): u32 {
  if (nth >= text.wordCount) return 0;
  return text.word(nth).isNumber ? ZERO : text.firstUnit(nth);
}

function sameNeighbours(input: Text, nth: u32, row: Text, place: u32): u32 {
  const before = markOf(input, nth - 1);
  const behind = markOf(input, nth + 1);
  return (
    <u32>(before !== 0 && before === markOf(row, place - 1)) + <u32>(behind !== 0 && behind === markOf(row, place + 1))
  );
}

function lacksSuffix(text: Text, nth: u32, other: Text, place: u32): bool {
  const hasSuffix = nth + 1 < text.wordCount && (text.word(nth + 1).kind & SUFFIX) !== 0;
  return hasSuffix && markOf(other, place + 1) !== text.firstUnit(nth + 1);
}

/**
 * Pairs equal numbers, each once. Two that are in the other order have changed places if each fits the other's
 * neighbours better than its own: `Flat 8, 1 Mill Lane` conflicts with `Flat 1, 8 Mill Lane`, not `1 Mill Lane, Flat 8`.
 */
function conflictOfNumbers(input: Text, row: Text): u32 {
  freeNumbers(input, INPUT_FREE);
  freeNumbers(row, ROW_FREE);
  let conflict: u32 = 0;
  for (let nth: u32 = 0, lastNth: u32 = 0, lastPlace = -1; nth < input.wordCount; nth++) {
    const place = load<bool>(INPUT_FREE + nth) ? partnerOf(input, input.word(nth), row) : -1;
    if (place < 0) continue;
    store<bool>(INPUT_FREE + nth, false);
    store<bool>(ROW_FREE + place, false);
    if (place < lastPlace) {
      const own = sameNeighbours(input, nth, row, place) + sameNeighbours(input, lastNth, row, lastPlace);
      const crossed = sameNeighbours(input, nth, row, lastPlace) + sameNeighbours(input, lastNth, row, place);
      if (crossed > own) return NUMBER_CONFLICT;
    }
    if (lacksSuffix(input, nth, row, place) || lacksSuffix(row, place, input, nth)) conflict = CODE_CONFLICT;
    lastNth = nth;
    lastPlace = place;
  }
  pairWithPieces(input, INPUT_FREE, row, ROW_FREE);
  pairWithPieces(row, ROW_FREE, input, INPUT_FREE);
  return hasFree(input, INPUT_FREE) && hasFree(row, ROW_FREE) ? NUMBER_CONFLICT : conflict;
}

/** The kinds of the words that the other text lacks. */
function lackingKinds(text: Text, likenesses: usize): u8 {
  let kinds: u8 = 0;
  for (let nth: u32 = 0; nth < text.wordCount; nth++) {
    const kind = text.word(nth).kind;
    if (load<f32>(likenesses + nth * 4) < (kind & SHORTENED ? INITIAL : 1)) kinds |= kind;
  }
  return kinds;
}

/** Call it after `compareWords`. Gives the kind of conflict, or 0. */
export function conflictOf(input: Text, row: Text): u32 {
  const shared = input.kinds & row.kinds;
  const conflict = shared & NUMERIC ? conflictOfNumbers(input, row) : 0;
  if (conflict === NUMBER_CONFLICT || !(((input.kinds | row.kinds) & SIGN) | (shared & CODE))) return conflict;
  const own = lackingKinds(input, PATTERN_LIKENESS);
  const theirs = lackingKinds(row, OTHER_LIKENESS);
  if ((own | theirs) & SIGN) return NUMBER_CONFLICT;
  // A.B. 12 and AB 12 have other words, and are one code.
  return own & theirs & CODE && input.hash !== row.hash ? CODE_CONFLICT : conflict;
}
