// An empty bound is open only where that is plainly meant. A footnote has empty bounds too, and so has a row whose time
// someone left out. Either would otherwise answer for every value that no other row takes.
import { advice, option } from '../base/advice.ts';
import { errorAt, type Origin, type RowmatchError } from '../base/errors.ts';
import type { Cell } from '../base/rows.ts';
import { quote } from '../base/wording.ts';
import { unpackCells } from '../kernel/cells.ts';
import { entriesOf, entryAt } from '../kernel/entries.ts';
import { type BoundsHandle, type EntryHandle, TABLE, type TableHandle } from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { placed } from './duplicates.ts';
import { argumentsOf, type Layout } from './layout.ts';

export function emptyBoundError(layout: Layout, place: Origin & { line: number }): RowmatchError {
  const names = argumentsOf(layout).map(({ column }) => column.name);
  const problem = advice`this row has no bound in ${names.map(quote).join(' or ')}, and is not plainly the open end of a table. If it is a note or lacks a value, leave such rows out with ${option('emptyBound', 'skip')}. If it is meant to be open, set ${option('emptyBound', 'open')}.`;
  return errorAt('ambiguous_value', { ...place, column: names[0] }, problem);
}

/** Enough to tell `Source: tax office` from `20%` and from `large`. */
function shapeOf(cell: Cell): string {
  const text = cell?.trim() ?? '';
  return [text === '', /^\P{L}?\d/u.test(text), /^\*|:\s|(?:\s+\S+){3}/.test(text)].join();
}

function lastEntryOf(kernel: Kernel, table: TableHandle): EntryHandle | 0 {
  let last: EntryHandle | 0 = 0;
  for (let first = kernel.read(TABLE, table, 'first'); first; first = kernel.call.nextEntry(last)) {
    last = kernel.call.lastOfRun(first);
  }
  return last;
}

/** The last row, if its bound is empty and its values look like none of those in the rows above it. */
function findFootnote(kernel: Kernel, table: TableHandle): EntryHandle | 0 {
  const last = lastEntryOf(kernel, table);
  if (!last || unpackCells(entryAt(kernel, last).original)[0]?.trim()) return 0;
  const shapesOf = (entry: EntryHandle): string => unpackCells(entryAt(kernel, entry).values).map(shapeOf).join(';');
  const shapes = shapesOf(last);
  for (const entry of entriesOf(kernel, table)) if (entry !== last && shapesOf(entry) === shapes) return 0;
  return kernel.read(TABLE, table, 'first') === last ? 0 : last;
}

/** For a range with one bound. `table` holds its rows as they were loaded. */
export function checkEmptyBounds(kernel: Kernel, table: TableHandle, bounds: BoundsHandle, layout: Layout): void {
  const stray = kernel.call.findStrayEmptyBound(bounds, table) || (!layout.keys.length && findFootnote(kernel, table));
  if (!stray) return;
  throw emptyBoundError(layout, { ...layout.origin, ...placed(layout, { line: entryAt(kernel, stray).line }) });
}
