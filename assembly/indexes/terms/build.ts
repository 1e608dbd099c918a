// The index for Term Lookup: a trie whose steps are whole words. A text costs one look at a filter for each word, and
// more only where a term starts, so the number of terms hardly matters. Plurals are put in as terms of their own.
import { byteAt, CASE_BIT, SPACE } from '../../ascii';
import { matchOf, rowAt } from '../../batch/row';
import { CELL_MARK, MAX_TERM_WORDS } from '../../constants';
import { Folding } from '../../keys/fold';
import { trimWhiteSpace } from '../../keys/trim';
import { Buffer } from '../../memory/buffer';
import { cellAt, textOf } from '../../memory/cell';
import { Bytes, endOf, lengthOf, Span, spanBetween, spanOf, startOf } from '../../memory/span';
import { Entry } from '../entry';
import { addBlankEntry, findEntry, findOrAddEntry, Table } from '../table';
import { linkOf, setLink } from '../word';
import { addToFilter } from './filter';
import { CODE_LETTERS, hasPlural, isCode, takesEs, takesIes, takesS } from './plurals';
import { appendSymbols, cutIntoWords, gapBefore, wordAt, wordCount } from './words';

const STEP = memory.data(16, 16);
const gaps = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
const plural = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

@unmanaged
export class Terms {
  classes: Folding;
  /** The trie has a root for each value of the equal keys. */
  roots: Table;
  words: Table;
  firstWords: Span;
  /** An entry for each node, under the addresses of its parent and its word. It is linked to its first Term. */
  nodes: Table;
  /** The values of each entry are a Term, and its key is that term's gaps. */
  list: Table;
  /** Words that only look like plurals. */
  notPlurals: Table;
  equalCells: u32;
  /** Which of the rows that a text finds are its matches. */
  gives: i32;
  rowCount: u32;
  /** How many texts it has searched. */
  textCount: u32;
}

/** One reference row, where its words or their plural end. */
@unmanaged
export class Term {
  /** A packed list: the symbols before each word and after the last, or a space for a gap that has none. */
  gaps: Span;
  row: Entry;
  /** Its place in the reference. */
  number: u32;
  /** The first row that has this term, in the singular. Hits on any form or repeat of the term are counted there. */
  head: Term;
  /** On a head, the last such row; they are linked by `nextRow`. */
  lastRow: Term;
  nextRow: Term | null;
  /** Another term with the same words. */
  next: Term | null;
  /** How often it is in the text in hand. */
  count: u32;
  /** For the plural of a code: the bytes with which a text must write it, such as `TVs`. */
  spelling: u32;
  /** The number of the text that was last searched for that spelling, and whether it had it. */
  searchedText: u32;
  isSpelt: bool;
}

export function stepOf(parent: Entry, word: Entry): Span {
  store<Entry>(STEP, parent);
  store<Entry>(STEP, word, 4);
  return spanOf(STEP, 8);
}

function childOf(terms: Terms, parent: Entry, word: Span): Entry {
  return findOrAddEntry(terms.nodes, stepOf(parent, findOrAddEntry(terms.words, word, 0, 0)), 0, 0);
}

function newTerm(terms: Terms, row: Entry): Term {
  const entry = addBlankEntry(terms.list, gaps.length, <u32>offsetof<Term>());
  const term = changetype<Term>(entry.valuesStart);
  memory.copy(entry.keyStart, gaps.start, gaps.length);
  memory.fill(entry.valuesStart, 0, offsetof<Term>());
  term.gaps = entry.key;
  term.row = row;
  term.number = terms.rowCount;
  term.head = term;
  term.lastRow = term;
  return term;
}

function link(node: Entry, term: Term): void {
  term.next = linkOf<Term | null>(node);
  setLink<Term>(node, term);
}

export function writtenTerm(terms: Terms, row: Entry): Span {
  return cellAt(row.original, terms.equalCells);
}

/** The term as written, if it is a code. */
function codeOf(terms: Terms, term: Term): Span {
  const written = trimWhiteSpace(textOf(writtenTerm(terms, term.row)));
  return isCode(written) ? written : 0;
}

/** The ending takes the case of the letter before it, except on a code. */
function addPlural(terms: Terms, parent: Entry, head: Term, stem: Span, ending: string): void {
  const code = codeOf(terms, head);
  const caseBit = code ? 0 : ~byteAt(endOf(stem) - 1) & CASE_BIT;
  plural.clear();
  plural.append(stem);
  for (let i = 0; i < ending.length; i++) plural.appendByte(ending.charCodeAt(i) ^ caseBit);
  if (findEntry(terms.notPlurals, plural.contents)) return;
  const term = newTerm(terms, head.row);
  term.head = head;
  if (code) {
    const spelling = changetype<usize>(term) + offsetof<Term>('spelling');
    memory.copy(spelling, startOf(code), CODE_LETTERS);
    memory.copy(spelling + CODE_LETTERS, plural.start + lengthOf(stem), ending.length);
  }
  link(childOf(terms, parent, plural.contents), term);
  if (wordCount() === 1) addToFilter(terms.firstWords, plural.contents);
}

/** Only the endings that English gives such a word, so that `cares` does not find `car`. */
function addPlurals(terms: Terms, parent: Entry, head: Term, word: Span): void {
  if (!hasPlural(word)) return;
  if (takesS(word)) addPlural(terms, parent, head, word, 's');
  if (takesEs(word)) addPlural(terms, parent, head, word, 'es');
  if (takesIes(word) && !codeOf(terms, head)) {
    addPlural(terms, parent, head, spanOf(startOf(word), lengthOf(word) - 1), 'ies');
  }
}

/** Gives whether the term ends with symbols. */
function packGaps(): bool {
  let start: u32 = 0;
  gaps.clear();
  for (let index: u32 = 0; index <= wordCount(); index++) {
    gaps.appendByte(CELL_MARK);
    start = gaps.length;
    appendSymbols(gaps, gapBefore(index));
    const isInner = index > 0 && index < wordCount();
    if (isInner && gaps.length === start && lengthOf(gapBefore(index))) gaps.appendByte(SPACE);
  }
  return gaps.length > start;
}

/**
 * The row's key is its equal keys and then its folded term. Gives false if that has symbols alone, or too many words.
 */
function addTerm(terms: Terms, row: Entry): bool {
  let mark = endOf(row.key) - 1;
  while (byteAt(mark) !== <u32>CELL_MARK) mark--;
  cutIntoWords(terms.classes, textOf(spanBetween(mark + 1, endOf(row.key))));
  const endsWithSymbols = packGaps();
  if (wordCount() === 0 || wordCount() > <u32>MAX_TERM_WORDS) return wordCount() === 0 && !endsWithSymbols;

  let parent = findOrAddEntry(terms.roots, spanBetween(row.keyStart, mark), 0, 0);
  const last = wordCount() - 1;
  addToFilter(terms.firstWords, wordAt(0));
  for (let index: u32 = 0; index < last; index++) parent = childOf(terms, parent, wordAt(index));
  const node = childOf(terms, parent, wordAt(last));
  const term = newTerm(terms, row);
  for (let same = linkOf<Term | null>(node); same; same = same!.next) {
    if (same.head !== same || !Bytes.equal(same.gaps, term.gaps)) continue;
    term.head = same;
    same.lastRow.nextRow = term;
    same.lastRow = term;
    return true;
  }
  link(node, term);
  if (!endsWithSymbols) addPlurals(terms, parent, term, wordAt(last));
  return true;
}

/** Adds the batch that `entriesAsBatch` made. Gives the first entry that can be no term, if any. */
export function addTerms(terms: Terms, rowCount: u32): Entry | null {
  for (let i: u32 = 0; i < rowCount; i++, terms.rowCount++) {
    if (!addTerm(terms, matchOf(0, rowAt(i))!)) return matchOf(0, rowAt(i));
  }
  return null;
}
