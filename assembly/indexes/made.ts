// Fuzzy and term lookups add columns that depend on the input row, so they make an entry for each match. It has the
// reference row's values followed by the computed ones, and that row's line and key as written. Writers and aggregates
// treat it as any entry.
//
// A probe makes only its first match. In place of a key, that has a recipe for the others, which later.ts follows when
// a cursor gets to them. So a batch never holds all the matches of all its rows.
import { Buffer } from '../memory/buffer';
import { Bytes, endOf, lengthOf, NO_BYTES, Span, spanBetween, startOf } from '../memory/span';
import { Entry } from './entry';
import { Table } from './table';

/** A fuzzy recipe is a list of these, one for each key that was found. */
@unmanaged
class FoundKey {
  /** The addresses of its rows after the first. */
  laterRows: Span;
  match: Entry;
  /** Of the scores, which end the values of its match. */
  scoresLength: u32;
}

const FOUND_KEY_BYTES: u32 = 16;
const foundKeys = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** `computed` is a packed list. */
export function makeMatch(made: Table, row: Entry, computed: Span, recipe: Span): Entry {
  const valuesLength = row.valuesLength + lengthOf(computed);
  const original = row.original;
  const entry = made.begin(recipe, valuesLength + lengthOf(original), row.line);
  const rowEnd = Bytes.copy(entry.valuesStart, row.valuesStart, row.valuesLength);
  Bytes.copy(Bytes.copy(rowEnd, startOf(computed), lengthOf(computed)), startOf(original), lengthOf(original));
  made.commit(entry, valuesLength, lengthOf(original));
  return entry;
}

export function clearFoundKeys(): void {
  foundKeys.clear();
}

/** `rows` is a list of addresses. All but the first are read later, so they must lie in the index. */
export function addFoundKey(made: Table, rows: Span, scores: Span): void {
  const found = changetype<FoundKey>(foundKeys.reserve(FOUND_KEY_BYTES));
  foundKeys.end += FOUND_KEY_BYTES;
  found.laterRows = spanBetween(startOf(rows) + 4, endOf(rows));
  found.match = makeMatch(made, load<Entry>(startOf(rows)), scores, NO_BYTES);
  found.scoresLength = lengthOf(scores);
}

export function firstOfFoundKeys(made: Table): Entry | null {
  if (foundKeys.length === 0) return null;
  const first = changetype<FoundKey>(foundKeys.start);
  const isAlone = foundKeys.length === FOUND_KEY_BYTES && !lengthOf(first.laterRows);
  return isAlone ? first.match : makeMatch(made, first.match, NO_BYTES, foundKeys.contents);
}

/** Appends the address of every match of a fuzzy recipe but the first. */
export function appendLaterSimilar(list: Buffer, made: Table, recipe: Span): void {
  for (let at = startOf(recipe); at < endOf(recipe); at += FOUND_KEY_BYTES) {
    const found = changetype<FoundKey>(at);
    const end = endOf(found.match.values);
    const scores = spanBetween(end - found.scoresLength, end);
    if (at > startOf(recipe)) list.appendWord(changetype<u32>(found.match));
    for (let row = startOf(found.laterRows); row < endOf(found.laterRows); row += 4) {
      list.appendWord(changetype<u32>(makeMatch(made, load<Entry>(row), scores, NO_BYTES)));
    }
  }
}
