// Fuzzy and term lookups add columns that depend on the input row, so they make an entry for each match. It has the
// reference row's values followed by the computed ones, and that row's line and key as written. Writers and aggregates
// treat it as any entry.
//
// A probe makes only its first match. In place of a key, that has a recipe for the others, which later.ts follows when a
// cursor gets to them. So a batch never holds all the matches of all its rows.
import { Bytes, lengthOf, Span, startOf } from '../memory/span';
import { Entry } from './entry';
import { Table } from './table';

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
