// Cuts folded text into words. A word is a run of letters, marks and digits, or in a script without spaces, one letter
// with its marks. What lies between two words is a gap.
import {
  APOSTROPHE,
  byteAt,
  CASE_BIT,
  CR,
  EXCLAMATION_MARK,
  LF,
  LOWER_A,
  MINUS,
  POINT,
  QUESTION_MARK,
  QUOTE,
  ZERO,
} from '../../ascii';
import { CLASS_GAP, CLASS_MARK, CLASS_SPACELESS, CLASS_WORD } from '../../constants';
import { characterLength, classOf, decode, Folding, LETTERS } from '../../keys/fold';
import { isWhiteSpace } from '../../keys/trim';
import { Buffer } from '../../memory/buffer';
import { endOf, firstLane, Span, spanBetween, startOf, VECTOR_BYTES } from '../../memory/span';

const BLOCK_BYTES: u32 = 64;
const IDEOGRAPHIC_FULL_STOP: u32 = 0x3002;
const LINE_SEPARATOR: u32 = 0x2028;
const PARAGRAPH_SEPARATOR: u32 = 0x2029;

/** A span for each word of the last text. */
const words = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
let whole: Span = 0;

export function wordCount(): u32 {
  return words.length >> 3;
}

export function wordAt(index: u32): Span {
  return load<Span>(words.start + (index << 3));
}

/** The gap before a word; with `wordCount()`, the one after the last. */
export function gapBefore(index: u32): Span {
  return spanBetween(
    index ? endOf(wordAt(index - 1)) : startOf(whole),
    index < wordCount() ? startOf(wordAt(index)) : endOf(whole),
  );
}

function asciiWordLanes(bytes: v128): v128 {
  const letters = i8x16.sub(v128.or(bytes, i8x16.splat(<i8>CASE_BIT)), i8x16.splat(<i8>LOWER_A));
  const digits = i8x16.sub(bytes, i8x16.splat(<i8>ZERO));
  return v128.or(i8x16.lt_u(letters, i8x16.splat(LETTERS)), i8x16.lt_u(digits, i8x16.splat(10)));
}

function endOfWord(classes: Folding, start: usize, end: usize): usize {
  let at = start;
  while (at < end) {
    const ascii = firstLane(v128.not(asciiWordLanes(v128.load(at))));
    at += ascii;
    if (ascii === VECTOR_BYTES) continue;
    if (at >= end || byteAt(at) < 0x80 || classOf(classes, at) > CLASS_MARK) break;
    at += characterLength(at);
  }
  return min(at, end);
}

function endOfLetter(classes: Folding, start: usize, end: usize): usize {
  let at = start + characterLength(start);
  while (at < end && byteAt(at) >= 0x80 && classOf(classes, at) === CLASS_MARK) at += characterLength(at);
  return at;
}

function addWord(start: usize, end: usize): void {
  store<Span>(words.reserve(8), spanBetween(start, end));
  words.end += 8;
}

/**
 * Takes the words of ASCII text from one mask for each block, so that no word waits for the end of the one before.
 * `start` is not inside a word. Gives where it stopped, which is not inside one either.
 */
function cutAscii(start: usize, end: usize): usize {
  let at = start;
  while (at + BLOCK_BYTES <= end) {
    let inWord: u64 = 0;
    let all = i8x16.splat(0);
    for (let done: u32 = 0; done < BLOCK_BYTES; done += VECTOR_BYTES) {
      const bytes = v128.load(at + done);
      all = v128.or(all, bytes);
      inWord |= (<u64>i8x16.bitmask(asciiWordLanes(bytes))) << done;
    }
    let starts = inWord & ~(inWord << 1);
    let ends = ~inWord & (inWord << 1);
    if (!ends || i8x16.bitmask(all)) break;
    for (; ends; ends &= ends - 1, starts &= starts - 1) addWord(at + <usize>ctz(starts), at + <usize>ctz(ends));
    // A word that is cut off starts the next block. With none, this is the block's length.
    at += <usize>ctz(starts);
  }
  return at;
}

/** `classes` maps each character to its CLASS. */
export function cutIntoWords(classes: Folding, text: Span): void {
  const end = endOf(text);
  whole = text;
  words.clear();
  let nextTry = startOf(text);
  for (let at = startOf(text); at < end; ) {
    if (at >= nextTry) {
      at = cutAscii(at, end);
      nextTry = at + BLOCK_BYTES;
    }
    const bytes = v128.load(at);
    // The high bit of a byte beyond ASCII stops this too.
    const gap = firstLane(v128.or(asciiWordLanes(bytes), bytes));
    at += gap;
    if (gap === VECTOR_BYTES || at >= end) continue;
    const kind = byteAt(at) < 0x80 ? CLASS_WORD : classOf(classes, at);
    if (kind === CLASS_GAP || kind === CLASS_MARK) {
      at += characterLength(at);
      continue;
    }
    const after = kind === CLASS_SPACELESS ? endOfLetter(classes, at, end) : endOfWord(classes, at, end);
    addWord(at, after);
    at = after;
  }
}

/** A point inside a word, as in example.org, ends no sentence. */
export function endsSentence(gap: Span): bool {
  let hasStop = false;
  for (let at = startOf(gap); at < endOf(gap); at += characterLength(at)) {
    const code = decode(at, characterLength(at));
    if (code === LF || code === CR || code === LINE_SEPARATOR || code === PARAGRAPH_SEPARATOR) return true;
    if (code === IDEOGRAPHIC_FULL_STOP || code === EXCLAMATION_MARK || code === QUESTION_MARK) return true;
    if (hasStop && isWhiteSpace(at)) return true;
    if (code === POINT) hasStop = true;
  }
  return false;
}

function isAmong(symbols: string, code: u32): bool {
  for (let i = 0; i < symbols.length; i++) if (<u32>symbols.charCodeAt(i) === code) return true;
  return false;
}

/** Typesetting and keyboards have several forms of one symbol, which all count as the one in ASCII. */
function appendPlain(buffer: Buffer, at: usize): void {
  const length = characterLength(at);
  const code = decode(at, length);
  if (isAmong('‘’ʼ′´`＇', code)) buffer.appendByte(APOSTROPHE);
  else if (length > 1 && isAmong('“”„″＂', code)) buffer.appendByte(QUOTE);
  else if (length > 1 && isAmong('‐‑‒–−', code)) buffer.appendByte(MINUS);
  else buffer.append(spanBetween(at, at + length));
}

export function appendGap(buffer: Buffer, gap: Span): void {
  for (let at = startOf(gap); at < endOf(gap); at += characterLength(at)) appendPlain(buffer, at);
}

/** Appends a gap without its white space. */
export function appendSymbols(buffer: Buffer, gap: Span): void {
  for (let at = startOf(gap); at < endOf(gap); at += characterLength(at)) {
    if (!isWhiteSpace(at)) appendPlain(buffer, at);
  }
}
