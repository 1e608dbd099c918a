// Compares one text, the pattern, with others by longest common subsequence (LCS), which takes a few bit operations for
// each letter of the other text (Hyyrö, 2004). For words, each 32-bit lane holds one word of the pattern, so a pass
// over a word compares it with four.
import { FUZZY_LETTERS, FUZZY_WORDS } from '../../constants';
import { allocateZeroed } from '../../memory/heap';
import { FEWEST_INITIALS } from './grams';
import { Text, Word } from './text';

/** Words that share no more than this of their letters are not alike at all. */
const CHANCE_SHARE: f32 = 0.5;
/** The likeness of a word to one that it shortens (Rd, Intl, IBM), and to its first letter. */
const ABBREVIATION: f32 = 0.7;
export const INITIAL: f32 = 0.4;
/** What is left of the likeness of two words that differ, if either is a number. */
const NEAR_NUMBER: f32 = 0.5;

const LANES_BYTES: u32 = FUZZY_WORDS * 4;
const BLOCKS_BYTES: u32 = (FUZZY_LETTERS + 1) / 8;
/**
 * For each letter of the pattern, where it stands in each word, and then in the whole. The first row is for all others.
 */
const MASKS_BYTES: u32 = LANES_BYTES + BLOCKS_BYTES;
const UNIT_COUNT: u32 = 1 << 16;

const LETTERS = memory.data((FUZZY_LETTERS + 1) * 2, 2);
const LENGTHS = memory.data(LANES_BYTES, 16);
const FIRST_LETTERS = memory.data(LANES_BYTES, 16);
const DISCOUNTS = memory.data(LANES_BYTES, 16);
const BLOCKS = memory.data(BLOCKS_BYTES, 8);
/** After `compareWords`: for each word of either text, its likeness to the most alike of the other, from 0 to 1. */
export const PATTERN_LIKENESS = memory.data(LANES_BYTES, 16);
export const OTHER_LIKENESS = memory.data(LANES_BYTES, 16);

let pattern = changetype<Text>(0);
/** A byte for each unit, which is its row of masks; and then those rows. */
let alphabet: usize = 0;
let letterCount: u32 = 0;
let patternInitials: u64 = 0;

function masksOf(unit: u32): usize {
  return alphabet + UNIT_COUNT + <u32>load<u8>(alphabet + unit) * MASKS_BYTES;
}

/** In a set of letters, many share a bit, so the set can only say which letters it lacks. */
function bitOf(unit: u32): u64 {
  return (<u64>1) << (<u64>unit);
}

function setBit(bits: usize, bit: u32): void {
  store<u8>(bits + (bit >> 3), load<u8>(bits + (bit >> 3)) | (1 << (<u8>(bit & 7))));
}

export function setPattern(text: Text): void {
  if (!alphabet) alphabet = allocateZeroed(UNIT_COUNT + (FUZZY_LETTERS + 1) * MASKS_BYTES);
  memory.fill(alphabet + UNIT_COUNT + MASKS_BYTES, 0, letterCount * MASKS_BYTES);
  for (; letterCount > 0; letterCount--) store<u8>(alphabet + load<u16>(LETTERS + letterCount * 2), 0);
  pattern = text;
  patternInitials = 0;
  // Spare lanes are like no word.
  v128.store(LENGTHS + (min(text.wordCount, FUZZY_WORDS - 1) & ~3) * 4, f32x4.splat(Infinity));
  for (let nth: u32 = 0, position: u32 = 0; nth < text.wordCount; nth++) {
    const word = text.word(nth);
    store<f32>(LENGTHS + nth * 4, <f32>word.length);
    store<f32>(DISCOUNTS + nth * 4, discountOf(word));
    store<u32>(FIRST_LETTERS + nth * 4, text.unit(word.start));
    patternInitials |= bitOf(text.unit(word.start));
    for (let at: u32 = 0; at < word.length; at++) {
      const unit = text.unit(word.start + at);
      if (!load<u8>(alphabet + unit)) {
        store<u8>(alphabet + unit, ++letterCount);
        store<u16>(LETTERS + letterCount * 2, unit);
      }
      setBit(masksOf(unit) + nth * 4, at);
      setBit(masksOf(unit) + LANES_BYTES, position++);
    }
  }
}

function discountOf(word: Word): f32 {
  return word.isNumber ? NEAR_NUMBER : 1;
}

/** How alike a word is to each of four words of the pattern, whose lanes are at this offset. */
function likenessOf(text: Text, word: Word, lanes: u32): v128 {
  let unmatched = i32x4.splat(-1);
  for (let at: u32 = word.start; at < <u32>word.start + word.length; at++) {
    const matched = v128.and(unmatched, v128.load(masksOf(text.unit(at)) + lanes));
    unmatched = v128.or(i32x4.add(unmatched, matched), v128.xor(unmatched, matched));
  }
  const counts = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(i8x16.popcnt(v128.not(unmatched))));
  const common = f32x4.convert_i32x4_s(counts);
  const one = f32x4.splat(1);
  const lengths = v128.load(LENGTHS + lanes);
  const length = f32x4.splat(<f32>word.length);
  const share = f32x4.div(f32x4.add(common, common), f32x4.add(lengths, length));
  // One wrong letter costs little, and more cost much more.
  const distance = f32x4.mul(f32x4.sub(one, share), f32x4.splat(1 / (1 - CHANCE_SHARE)));
  const spelling = f32x4.sub(one, f32x4.mul(distance, distance));

  const discount = f32x4.pmin(v128.load(DISCOUNTS + lanes), f32x4.splat(discountOf(word)));
  const startsAlike = i32x4.eq(v128.load(FIRST_LETTERS + lanes), i32x4.splat(text.unit(word.start)));
  const isWithin = f32x4.eq(common, f32x4.pmin(lengths, length));
  const shortens = v128.and(v128.and(startsAlike, isWithin), f32x4.eq(discount, one));
  const shortened = v128.bitselect(f32x4.splat(INITIAL), f32x4.splat(ABBREVIATION), f32x4.eq(common, one));
  const near = f32x4.pmax(f32x4.mul(spelling, discount), v128.and(shortened, shortens));
  return v128.bitselect(one, near, f32x4.eq(share, one));
}

function raise(likeness: usize, nth: u32): void {
  store<f32>(likeness + nth * 4, max(load<f32>(likeness + nth * 4), ABBREVIATION));
}

/** Finds the words of `short` that are the initials of words in a row of `long`, whose set of initials is given. */
function matchInitials(short: Text, shortLikeness: usize, long: Text, longLikeness: usize, initials: u64): void {
  for (let nth: u32 = 0; nth < short.wordCount; nth++) {
    const word = short.word(nth);
    const length = <u32>word.length;
    if (length < FEWEST_INITIALS || length > long.wordCount || word.isNumber) continue;
    const start = <u32>word.start;
    if ((bitOf(short.unit(start)) | bitOf(short.unit(start + 1)) | bitOf(short.unit(start + 2))) & ~initials) continue;
    for (let first: u32 = 0; first + length <= long.wordCount; first++) {
      let same: u32 = 0;
      while (same < length && short.unit(start + same) === long.firstUnit(first + same)) same++;
      if (same < length) continue;
      raise(shortLikeness, nth);
      while (same > 0) raise(longLikeness, first + --same);
      break;
    }
  }
}

export function compareWords(other: Text): void {
  const lanesEnd = pattern.wordCount * 4;
  for (let lanes: u32 = 0; lanes < lanesEnd; lanes += 16) v128.store(PATTERN_LIKENESS + lanes, f32x4.splat(0));
  let initials: u64 = 0;
  for (let nth: u32 = 0; nth < other.wordCount; nth++) {
    initials |= bitOf(other.firstUnit(nth));
    let best = f32x4.splat(0);
    for (let lanes: u32 = 0; lanes < lanesEnd; lanes += 16) {
      const likeness = likenessOf(other, other.word(nth), lanes);
      best = f32x4.pmax(best, likeness);
      v128.store(PATTERN_LIKENESS + lanes, f32x4.pmax(v128.load(PATTERN_LIKENESS + lanes), likeness));
    }
    best = f32x4.pmax(best, f32x4.shuffle(best, best, 2, 3, 0, 1));
    best = f32x4.pmax(best, f32x4.shuffle(best, best, 1, 0, 3, 2));
    store<f32>(OTHER_LIKENESS + nth * 4, f32x4.extract_lane(best, 0));
  }
  matchInitials(pattern, PATTERN_LIKENESS, other, OTHER_LIKENESS, initials);
  matchInitials(other, OTHER_LIKENESS, pattern, PATTERN_LIKENESS, patternInitials);
}

/** The length of the LCS of the whole texts, without their spaces. */
export function commonLetters(other: Text): u32 {
  const blocksEnd = ((pattern.letterCount + 63) >> 6) * 8;
  memory.fill(BLOCKS, 0xff, BLOCKS_BYTES);
  for (let at: u32 = 1; at < other.unitCount; at++) {
    const masks = masksOf(other.unit(at)) + LANES_BYTES;
    let carry: u64 = 0;
    for (let block: u32 = 0; block < blocksEnd; block += 8) {
      const unmatched = load<u64>(BLOCKS + block);
      const matched = unmatched & load<u64>(masks + block);
      const sum = unmatched + matched + carry;
      carry = (matched | (unmatched & ~sum)) >> 63;
      store<u64>(BLOCKS + block, sum | (unmatched ^ matched));
    }
  }
  let common: u64 = 0;
  for (let block: u32 = 0; block < blocksEnd; block += 8) common += popcnt(~load<u64>(BLOCKS + block));
  return <u32>common;
}
