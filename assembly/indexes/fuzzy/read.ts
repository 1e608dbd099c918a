// Cuts a key into words, numbers and signs, and says which of the words are codes. Other symbols only part the words.
import { APOSTROPHE, byteAt, CASE_BIT, COMMA, isDigit, MINUS, PLUS, POINT, SLASH, SPACE } from '../../ascii';
import { CELL_MARK, FUZZY_LETTERS, FUZZY_WORDS } from '../../constants';
import { textOf } from '../../memory/cell';
import { Bytes, endOf, Span, spanBetween, startOf } from '../../memory/span';
import {
  after,
  CLOSE_PARENTHESIS,
  codeAt,
  isAlphabetic,
  isAsciiLetter,
  isIdeograph,
  isLetter,
  isQualifier,
  OPEN_PARENTHESIS,
  SHARP,
} from './characters';
import { NUMBER, numberEnd, readNumber, startsNumber } from './numbers';
import {
  CODE,
  HEADER_BYTES,
  IDEOGRAPH,
  LATER_PART,
  mixed,
  NUMERIC,
  SHORTENED,
  SIGN,
  SUFFIX,
  Text,
  WORD_BYTES,
  Word,
} from './text';

/** A word's letters are the bits of one 32-bit lane. A longer run is cut into several words. */
const WORD_LETTERS: u32 = 32;
/** What a word in parentheses counts for. */
const ASIDE_WEIGHT: f32 = 0.5;
/** The most letters of a code, of a unit after a number, and of a word that takes # or - as a sign. */
const CODE_LETTERS: u32 = 5;
const UNIT_LETTERS: u32 = 3;
const SIGNED_LETTERS: u32 = 2;
const ROMAN_DIGITS = 'ivxl';

/** The words of the text being read, until its letters have ended. */
const NEW_WORDS = memory.data(FUZZY_WORDS * WORD_BYTES, 8);

let text = changetype<Text>(0);
let end: usize = 0;
let lastLetter: u32 = 0;
let lastWord: u32 = 0;
let weight: f32 = 1;
/** The cell's last word so far, and where it ends. */
let last: Word | null = null;
let lastEnd: usize = 0;
/** Whether a digit stands between the spaces around the word being read, and up to where that is known. */
let runHasDigit = false;
let runEnd: usize = 0;

function hasRoom(): bool {
  return text.letterCount < lastLetter && text.wordCount < lastWord;
}

function addWord(kind: u8): Word {
  const word = changetype<Word>(NEW_WORDS + text.wordCount++ * WORD_BYTES);
  word.start = <u16>(text.letterCount + text.wordCount);
  word.length = 0;
  word.kind = kind;
  word.weight = weight;
  last = word;
  return word;
}

function addUnit(word: Word, unit: u32): void {
  if (text.letterCount === lastLetter) return;
  store<u32>(text.units + 2 * (text.letterCount++ + text.wordCount), unit | (SPACE << 16));
  text.hash = mixed(text.hash, unit);
  word.length++;
}

/** Beyond 16 bits, a letter keeps its low bits and never looks like ASCII. */
function unitOf(code: u32): u32 {
  return code > 0xffff ? (code & 0x7fff) | 0x8000 : code;
}

function isRoman(word: Word): bool {
  for (let at: u32 = word.start; at < <u32>word.start + word.length; at++) {
    let digit = 0;
    while (digit < ROMAN_DIGITS.length && <u32>ROMAN_DIGITS.charCodeAt(digit) !== (text.unit(at) | CASE_BIT)) digit++;
    if (digit === ROMAN_DIGITS.length) return false;
  }
  return true;
}

/** Whether a digit is joined to the word that ends here, with no space between. Each character is looked at once. */
function isJoinedToDigit(wordEnd: usize): bool {
  for (runEnd = max(runEnd, wordEnd); !runHasDigit && codeAt(runEnd, end) !== SPACE; runEnd = after(runEnd)) {
    runHasDigit = isDigit(codeAt(runEnd, end));
  }
  return runHasDigit;
}

function kindOfLetters(word: Word, wordEnd: usize, followsNumber: bool): u8 {
  const length = <u32>word.length;
  if (length > CODE_LETTERS || !isAlphabetic(text.unit(word.start))) return 0;
  const next = codeAt(wordEnd, end);
  const isSuffix = length === 1 && followsNumber && runHasDigit && !isDigit(next);
  const isCode = length === 1 || (followsNumber && length <= UNIT_LETTERS) || isRoman(word) || isJoinedToDigit(wordEnd);
  return isCode ? CODE | (isSuffix ? SUFFIX : 0) | (next === POINT ? SHORTENED : 0) : 0;
}

/** The quick way through most words. Gives where the ASCII letters end, or where the word is full. */
function addAsciiLetters(word: Word, start: usize): usize {
  const limit = min(end, start + min(WORD_LETTERS, lastLetter - text.letterCount));
  const units = text.units + 2 * <u32>word.start;
  let hash = text.hash;
  let at = start;
  for (; at < limit && isAsciiLetter(byteAt(at)); at++) {
    store<u32>(units + 2 * (at - start), byteAt(at) | (SPACE << 16));
    hash = mixed(hash, byteAt(at));
  }
  text.hash = hash;
  text.letterCount += <u32>(at - start);
  word.length = <u8>(at - start);
  return at;
}

function addLetters(start: usize): usize {
  const followsNumber = last !== null && last!.isNumber;
  const word = addWord(0);
  let at = addAsciiLetters(word, start);
  for (; word.length < <u8>WORD_LETTERS && text.letterCount < lastLetter; at = after(at)) {
    const code = codeAt(at, end);
    if (isLetter(code) && !isIdeograph(code)) addUnit(word, unitOf(code));
    else if (code !== APOSTROPHE) break;
  }
  word.kind = kindOfLetters(word, at, followsNumber);
  return at;
}

/** Each part is a word, so that 03.12.2020 has the words of 03-12-2020. */
function addNumber(start: usize): usize {
  const next = readNumber(start, end);
  for (let at = NUMBER; at < numberEnd && hasRoom(); at++) {
    const word = addWord(at === NUMBER ? NUMERIC : NUMERIC | LATER_PART);
    for (; at < numberEnd && byteAt(at) !== SLASH; at++) addUnit(word, byteAt(at));
  }
  runHasDigit = true;
  return next;
}

/** A sign ends a word. Between two words, as in A+B and Co-op, it is punctuation. */
function isSign(code: u32, at: usize): bool {
  if (!last || last!.kind === SIGN) return false;
  const next = codeAt(after(at), end);
  if (at !== lastEnd) return code === PLUS && at === lastEnd + 1 && at + 1 === end;
  if (code === PLUS) return !isLetter(next) && !isDigit(next);
  if ((code !== SHARP && code !== MINUS) || last!.kind & (NUMERIC | IDEOGRAPH)) return false;
  const isEnd = next === SPACE || next === COMMA || next === CLOSE_PARENTHESIS || next === SLASH;
  return isEnd && <u32>last!.length <= SIGNED_LETTERS;
}

function addSign(code: u32, start: usize): usize {
  const word = addWord(SIGN);
  let at = start;
  for (; codeAt(at, end) === code; at = after(at)) if (<u32>word.length < WORD_LETTERS) addUnit(word, code);
  return at;
}

function addSingle(kind: u8, code: u32, at: usize): usize {
  addUnit(addWord(kind), unitOf(code));
  return after(at);
}

/** Gives where the word that starts here ends, or 0 if none does. */
function addAnyWord(code: u32, at: usize, isApart: bool): usize {
  if (isIdeograph(code)) return addSingle(IDEOGRAPH, code, at);
  if (isLetter(code)) return addLetters(at);
  if (code === SPACE) return 0;
  if (startsNumber(at, end, isApart)) return addNumber(at);
  if (isSign(code, at)) return addSign(code, at);
  return isQualifier(code) ? addSingle(CODE, code, at) : 0;
}

function addCell(cell: Span, mostLetters: u32, mostWords: u32): void {
  // A cell of symbols alone must take bounded time too.
  end = min(endOf(cell), startOf(cell) + 16 * FUZZY_LETTERS);
  lastLetter = text.letterCount + mostLetters;
  weight = 1;
  last = null;
  runHasDigit = false;
  runEnd = 0;
  lastWord = text.wordCount + mostWords;
  let isApart = true;
  for (let at = startOf(cell); at < end && hasRoom(); ) {
    const code = codeAt(at, end);
    const wordEnd = addAnyWord(code, at, isApart);
    if (wordEnd) lastEnd = wordEnd;
    at = wordEnd ? wordEnd : after(at);
    isApart = code === SPACE || code === OPEN_PARENTHESIS;
    if (code === SPACE) runHasDigit = false;
    if (code === OPEN_PARENTHESIS) weight = ASIDE_WEIGHT;
    if (code === CLOSE_PARENTHESIS) weight = 1;
  }
}

/** Reads a packed list of folded cells as one text, into MOST_TEXT_BYTES at `target`. The cells share the limits. */
export function readText(target: usize, cells: Span, cellCount: u32): Text {
  text = changetype<Text>(target);
  v128.store(target, i32x4.splat(0));
  store<u16>(text.units, SPACE);
  for (let mark = startOf(cells); mark < endOf(cells); ) {
    const next = Bytes.find(mark + 1, endOf(cells), CELL_MARK);
    addCell(textOf(spanBetween(mark + 1, next)), FUZZY_LETTERS / cellCount, FUZZY_WORDS / cellCount);
    mark = next;
  }
  text.wordsOffset = <u16>(HEADER_BYTES + ((2 * text.unitCount + 3) & ~3));
  for (let nth: u32 = 0; nth < text.wordCount; nth++) {
    store<u64>(changetype<usize>(text.word(nth)), load<u64>(NEW_WORDS + nth * WORD_BYTES));
    text.kinds |= text.word(nth).kind;
    text.ideographs += <u8>(text.word(nth).kind === IDEOGRAPH);
  }
  return text;
}
