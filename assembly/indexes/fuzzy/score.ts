// The two measures of a match. Similarity depends on the two texts alone. The odds that a candidate is the right row,
// against no row being right, also depend on how rare its words are in the reference: their logarithm is a weighted sum
// of the evidence below. bench/fuzzy/fit.mjs fits the weights.
import { Fuzzy } from './build';
import { commonLetters, compareWords, INITIAL, OTHER_LIKENESS, PATTERN_LIKENESS } from './compare';
import { conflictOf, NUMBER_CONFLICT } from './conflicts';
import { IDEOGRAPH, Text, Word } from './text';
import * as weights from './weights';

/**
 * The odds of a row that conflicts stay below this, however much else it shares, so it is never the likelier answer.
 */
const MOST_CONFLICT_ODDS: f32 = 0.5;
/** Shorter words, such as Ltd and Inc, are seldom a name, however rare they are in a small reference. */
const FEWEST_NAME_LETTERS: u8 = 4;
/** In similarity, what the order of the words counts for. */
const ORDER_SHARE: f32 = 0.25;

/** How well one text's words were found in the other. `measure` writes the fields four at a time, in this order. */
@unmanaged
class Cover {
  found: f32;
  lacking: f32;
  foundLetters: f32;
  firstLacking: f32;
  rarestFound: f32;
  rarestLacking: f32;
  rarest: f32;
  /** The weightiest word that could be a name, and is like no word of the other text. */
  rarestGone: f32;
}

const ofInput = changetype<Cover>(memory.data(offsetof<Cover>(), 4));
const ofRow = changetype<Cover>(memory.data(offsetof<Cover>(), 4));

function couldBeName(word: Word): bool {
  return word.kind === IDEOGRAPH || (!word.isNumber && word.length >= FEWEST_NAME_LETTERS);
}

function measure(cover: Cover, text: Text, likenesses: usize): void {
  let sums = f32x4.splat(0);
  let greatest = f32x4.splat(0);
  for (let nth: u32 = 0, count = text.wordCount; nth < count; nth++) {
    const word = text.word(nth);
    const likeness = load<f32>(likenesses + nth * 4);
    const found = likeness * word.weight;
    const lacking = word.weight - found;
    const gone = word.weight * <f32>(<u32>(likeness < INITIAL) & <u32>couldBeName(word));
    sums = f32x4.add(sums, f32x4(found, lacking, likeness * <f32>word.length, 0));
    greatest = f32x4.pmax(greatest, f32x4(found, lacking, word.weight, gone));
  }
  v128.store(changetype<usize>(cover), sums, offsetof<Cover>('found'));
  v128.store(changetype<usize>(cover), greatest, offsetof<Cover>('rarestFound'));
  cover.firstLacking = (1 - load<f32>(likenesses)) * text.word(0).weight;
}

function measureBoth(input: Text, row: Text): void {
  compareWords(row);
  measure(ofInput, input, PATTERN_LIKENESS);
  measure(ofRow, row, OTHER_LIKENESS);
}

/** How far each text lacks the rarest word of the other, as when only the name differs between two firms. */
function replaced(): f32 {
  return min(ofInput.rarestLacking / ofInput.rarest, ofRow.rarestLacking / ofRow.rarest);
}

/** Whether each text has a name of its own that is as rare as any word they share. */
function isOtherName(): bool {
  const gone = min(ofInput.rarestGone, ofRow.rarestGone);
  return gone > 0 && gone >= ofInput.rarestFound;
}

function withConflict(logOdds: f32): f32 {
  return -Mathf.log(Mathf.exp(-logOdds) + 1 / MOST_CONFLICT_ODDS);
}

function evidenceOfWords(input: Text, smallness: f32): f32 {
  const ideographs = <f32>input.ideographs / <f32>input.wordCount;
  return (
    (weights.COVERED * ofInput.found) / (ofInput.found + ofInput.lacking) +
    weights.SHARED * sqrt(min(ofInput.found, ofRow.found)) +
    weights.RAREST_FOUND * ofInput.rarestFound +
    weights.RAREST_LACKING * ofInput.rarestLacking +
    weights.SURPLUS * ofRow.lacking +
    (weights.RAREST_REPLACED * smallness + weights.IDEOGRAPH_REPLACED * ideographs) * replaced() +
    weights.FIRST_REPLACED * smallness * min(ofInput.firstLacking, ofRow.firstLacking)
  );
}

/** `input` is the pattern. Both have words, which are weighed. */
export function logOddsOf(fuzzy: Fuzzy, input: Text, row: Text, cosine: f32): f32 {
  measureBoth(input, row);
  const logOdds =
    weights.BIAS +
    weights.SMALL_REFERENCE * fuzzy.smallness +
    weights.COSINE * cosine +
    evidenceOfWords(input, fuzzy.smallness);
  const conflict = conflictOf(input, row);
  if (conflict === NUMBER_CONFLICT) return withConflict(logOdds + weights.OTHER_NUMBER);
  if (conflict) return withConflict(logOdds + weights.OTHER_CODE);
  if (input.hash === row.hash) return logOdds + weights.SAME_LETTERS;
  // Of several keys one may be wholly wrong, such as a surname that has changed, and the others still tell the row.
  return fuzzy.fuzzyCells === 1 && isOtherName() ? withConflict(logOdds) : logOdds;
}

/**
 * The share of the letters that the two have in common, in order or, if that is more, word by word. `input` is the
 * pattern.
 */
export function similarityOf(input: Text, row: Text): f32 {
  if (!input.wordCount || !row.wordCount) return 0;
  measureBoth(input, row);
  const letters = <f32>(input.letterCount + row.letterCount);
  const inOrder = (<f32>commonLetters(row) * 2) / letters;
  const byWord = (ofInput.foundLetters + ofRow.foundLetters) / letters;
  return ORDER_SHARE * inOrder + (1 - ORDER_SHARE) * max(inOrder, byWord);
}
