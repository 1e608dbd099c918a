// Finds the terms in a text: from the left, and at each word the longest.
import { byteAt, LF, PLUS, SPACE } from '../../ascii';
import { cellOf } from '../../batch/column';
import { CELL_MARK, GIVES_ALL, GIVES_LAST } from '../../constants';
import { KeyPart } from '../../keys/keys';
import { appendCanonical } from '../../keys/normalizer';
import { findMark } from '../../keys/steps';
import { Buffer } from '../../memory/buffer';
import { textOf } from '../../memory/cell';
import { Bytes, endOf, lengthOf, NO_BYTES, Span, spanBetween, spanOf, startOf } from '../../memory/span';
import { Entry } from '../entry';
import { makeMatch } from '../made';
import { probeAt } from '../probe';
import { findEntry, findOrAddEntry, Table } from '../table';
import { linkOf, setLink } from '../word';
import { stepOf, Term, Terms, writtenTerm } from './build';
import { mayBeInFilter } from './filter';
import { isLetter } from './plurals';
import { appendGap, appendSymbols, cutIntoWords, endsSentence, gapBefore, wordAt, wordCount } from './words';

const NUMBER_SIGN: u32 = 0x23;
/** In a recipe: the address of a head, and how often the text has it. */
const FINDING_BYTES: u32 = 8;

/** The text in hand as it was written, and folded. */
let writtenText: Span = 0;
const text = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const scratch = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
/** The addresses of the heads that the text has. */
const found = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const recipe = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
/** For each row of a recipe, its number in the high half of a word and its address in the low. */
const rows = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

function fitsInner(wanted: Span, gap: Span): bool {
  if (!lengthOf(wanted)) return !lengthOf(gap);
  if (byteAt(startOf(wanted)) === SPACE) return !endsSentence(gap);
  scratch.clear();
  appendSymbols(scratch, gap);
  return Bytes.equal(scratch.contents, wanted) && Bytes.find(startOf(gap), endOf(gap), LF) === endOf(gap);
}

function fitsBefore(wanted: Span, gap: Span): bool {
  const length = lengthOf(wanted);
  if (!length) return true;
  scratch.clear();
  appendGap(scratch, gap);
  return length <= scratch.length && Bytes.equal(wanted, spanOf(scratch.end - length, length));
}

/**
 * A lone letter and the signs after it are one name, so C# does not hold C. The plus of `C+zinc` only joins two words.
 */
function fitsAfter(wanted: Span, last: u32): bool {
  const length = lengthOf(wanted);
  const isLoneLetter = lengthOf(wordAt(last)) === 1 && isLetter(byteAt(startOf(wordAt(last))));
  if (!length && !isLoneLetter) return true;
  scratch.clear();
  appendGap(scratch, gapBefore(last + 1));
  if (length > scratch.length || !Bytes.equal(wanted, spanOf(scratch.start, length))) return false;
  if (!isLoneLetter || length === scratch.length) return true;
  const next = byteAt(scratch.start + length);
  if (next === PLUS) return scratch.length === 1 && last + 1 < wordCount();
  return next !== NUMBER_SIGN;
}

/** Whether the gaps around the words from `first` to `last` are those that a term needs. */
function fitsGaps(term: Term, first: u32, last: u32): bool {
  const end = endOf(term.gaps);
  let wanted = NO_BYTES;
  for (let index = first, mark = startOf(term.gaps); mark < end; index++, mark = endOf(wanted)) {
    wanted = spanBetween(mark + 1, Bytes.find(mark + 1, end, CELL_MARK));
    if (index === first && !fitsBefore(wanted, gapBefore(index))) return false;
    if (index > first && index <= last && !fitsInner(wanted, gapBefore(index))) return false;
  }
  return fitsAfter(wanted, last);
}

/** Folding has lost the case that tells `LAs` from `Las`, so the text as written is searched, once. */
function fitsSpelling(terms: Terms, term: Term): bool {
  if (!term.spelling) return true;
  if (term.searchedText !== terms.textCount) {
    const spelling = spanOf(changetype<usize>(term) + offsetof<Term>('spelling'), 4 - (clz(term.spelling) >> 3));
    term.isSpelt = findMark(startOf(writtenText), endOf(writtenText), spelling) < endOf(writtenText);
    term.searchedText = terms.textCount;
  }
  return term.isSpelt;
}

/** Of a node's terms that fit, the one with the most symbols, and of those a singular. */
function bestAt(terms: Terms, node: Entry, first: u32, last: u32): Term | null {
  let best: Term | null = null;
  let bestRank: u32 = 0;
  for (let term = linkOf<Term | null>(node); term; term = term!.next) {
    const rank: u32 = 2 * lengthOf(term.gaps) + <u32>(term.head === term);
    // A list has the latest first, and of equals the earliest should win.
    if (rank < bestRank || !fitsGaps(term, first, last) || !fitsSpelling(terms, term)) continue;
    best = term;
    bestRank = rank;
  }
  return best;
}

/** Counts the longest term that starts at a word, and gives the word to go on from. */
function countTermAt(terms: Terms, root: Entry, first: u32): u32 {
  let best: Term | null = null;
  let next = first + 1;
  let node: Entry | null = root;
  for (let index = first; index < wordCount(); index++) {
    const word = findEntry(terms.words, wordAt(index));
    node = word ? findEntry(terms.nodes, stepOf(node, word)) : null;
    if (!node) break;
    const term = bestAt(terms, node, first, index);
    if (!term) continue;
    best = term;
    next = index + 1;
  }
  if (best && best.head.count++ === 0) found.appendWord(changetype<u32>(best.head));
  return next;
}

function siftDown(start: usize, root: u32, count: u32): void {
  const value = load<u64>(start + root * 8);
  let at = root;
  for (let child: u32 = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
    if (child + 1 < count && load<u64>(start + child * 8, 8) > load<u64>(start + child * 8)) child++;
    if (load<u64>(start + child * 8) <= value) break;
    store<u64>(start + at * 8, load<u64>(start + child * 8));
  }
  store<u64>(start + at * 8, value);
}

function heapSort(start: usize, count: u32): void {
  for (let root = count >> 1; root > 0; root--) siftDown(start, root - 1, count);
  for (let last = count - 1; last > 0; last--) {
    const greatest = load<u64>(start);
    store<u64>(start, load<u64>(start + last * 8));
    store<u64>(start + last * 8, greatest);
    siftDown(start, 0, last);
  }
}

function matchOfRow(terms: Terms, made: Table, term: Term, others: Span): Entry {
  scratch.clear();
  scratch.appendByte(CELL_MARK);
  scratch.append(writtenTerm(terms, term.row));
  scratch.appendByte(CELL_MARK);
  scratch.appendNumber(term.head.count);
  return makeMatch(made, term.row, scratch.contents, others);
}

/** Appends the address of every match of a recipe but the first, in reference order. */
export function appendLaterTerms(list: Buffer, made: Table, terms: Terms, findings: Span): void {
  rows.clear();
  for (let at = startOf(findings); at < endOf(findings); at += FINDING_BYTES) {
    load<Term>(at).count = load<u32>(at, 4);
    for (let term = load<Term | null>(at); term; term = term!.nextRow) {
      rows.appendWord(changetype<u32>(term));
      rows.appendWord(term.number);
    }
  }
  if (lengthOf(findings) > FINDING_BYTES) heapSort(rows.start, rows.length >> 3);
  for (let at = rows.start + 8; at < rows.end; at += 8) {
    list.appendWord(changetype<u32>(matchOfRow(terms, made, load<Term>(at), NO_BYTES)));
  }
  for (let at = startOf(findings); at < endOf(findings); at += FINDING_BYTES) load<Term>(at).count = 0;
}

/** The earliest of the rows that were found, or the latest if that one wins. */
function winningRow(takesLast: bool): Term {
  let winner: Term | null = null;
  for (let at = found.start; at < found.end; at += 4) {
    const term = takesLast ? load<Term>(at).lastRow : load<Term>(at);
    if (!winner || term.number > winner.number === takesLast) winner = term;
  }
  return winner!;
}

/** Texts that have the same repeated terms share their first match, so that those rows are aggregated once. */
function firstMatch(terms: Terms, made: Table): Entry {
  const winner = winningRow(terms.gives === GIVES_LAST);
  if (terms.gives !== GIVES_ALL) return matchOfRow(terms, made, winner, NO_BYTES);
  let hasRepeats = false;
  recipe.clear();
  for (let at = found.start; at < found.end; at += 4) {
    recipe.appendWord(load<u32>(at));
    recipe.appendWord(load<Term>(at).count);
    if (load<Term>(at).nextRow) hasRepeats = true;
  }
  if (!hasRepeats) return matchOfRow(terms, made, winner, found.length > 4 ? recipe.contents : NO_BYTES);
  const known = findOrAddEntry(made, recipe.contents, 0, 0);
  if (!linkOf<Entry | null>(known)) setLink<Entry>(known, matchOfRow(terms, made, winner, recipe.contents));
  return linkOf<Entry>(known);
}

/** Each probe comes with its root as its entry, and leaves with its first match. */
export function findAllTerms(terms: Terms, made: Table, argument: KeyPart, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    const root = probeAt(i).entry;
    if (!root) continue;
    text.clear();
    found.clear();
    terms.textCount++;
    writtenText = cellOf(argument.column, probeAt(i).row);
    appendCanonical(argument.normalizer, text, writtenText);
    cutIntoWords(terms.classes, textOf(text.contents));
    for (let index: u32 = 0; index < wordCount(); ) {
      index = mayBeInFilter(terms.firstWords, wordAt(index)) ? countTermAt(terms, root, index) : index + 1;
    }
    probeAt(i).entry = found.length ? firstMatch(terms, made) : null;
    for (let at = found.start; at < found.end; at += 4) load<Term>(at).count = 0;
  }
}
