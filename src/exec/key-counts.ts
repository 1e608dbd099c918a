// `keyCounts`: how often each key was asked for. The count is exact until it has twice KEPT_KEYS; it is then cut back
// to the most frequent, so memory is bounded and a rare key may lose some of its count.

import type { Cell } from '../base/rows.ts';
import type { Destination, Sink } from '../io/sink.ts';
import { encodeText, unpackCells } from '../kernel/cells.ts';
import { countedMatch, countedRows, entriesOf, entryAt, entryCount } from '../kernel/entries.ts';
import { type EntryHandle, KEY_COUNTER, type KeyCounterHandle } from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Scope } from '../kernel/scope.ts';
import { TSV_NAME } from './outputs.ts';
import type { KeyCounter } from './pipeline.ts';

const KEPT_KEYS = 100_000;
const NEEDS_QUOTES = /[",\t\r\n]|^$/;

/** The entries of a key counter, most rows first, and otherwise in the order of the input. */
export function mostFrequent(kernel: Kernel, entries: Iterable<EntryHandle>): { entry: EntryHandle; rows: number }[] {
  return Array.from(entries, (entry) => ({ entry, rows: countedRows(kernel, entry) })).sort((a, b) => b.rows - a.rows);
}

export function pruneKeyCounts(scope: Scope, counter: KeyCounter): void {
  const { kernel } = scope;
  if (entryCount(kernel, counter.table) < 2 * KEPT_KEYS) return;
  const kept = scope.newTable();
  for (const { entry } of mostFrequent(kernel, entriesOf(kernel, counter.table)).slice(0, KEPT_KEYS)) {
    const { key, values, line } = entryAt(kernel, entry);
    const valuesLength = values.length;
    const copy = kernel.call.findOrAddEntry(kept, kernel.send(key.slice()), valuesLength, line);
    entryAt(kernel, copy).values.set(entryAt(kernel, entry).values);
  }
  scope.freeTable(counter.table);
  counter.table = kept;
  kernel.write(KEY_COUNTER, counter.handle as KeyCounterHandle, { table: kept });
}

function fieldOf(cell: Cell): string {
  return cell !== null && NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : (cell ?? '');
}

export function writeKeyCounts(
  kernel: Kernel,
  { table, keys }: KeyCounter,
  sink: Sink,
  destination?: Destination,
  escapeText = (text: string): string => text,
): Promise<void> {
  const delimiter = typeof destination === 'string' && TSV_NAME.test(destination) ? '\t' : ',';
  const rows = mostFrequent(kernel, entriesOf(kernel, table)).map(({ entry, rows: count }) => [
    ...unpackCells(entryAt(kernel, entry).key),
    `${count}`,
    `${countedMatch(kernel, entry, 0) !== 0}`,
  ]);
  const header = [...keys.map(({ column }) => column.name), 'count', 'matched'];
  const lineOf = (cells: Cell[]): string =>
    `${cells.map((cell) => fieldOf(cell && escapeText(cell))).join(delimiter)}\n`;
  return sink.write(encodeText([header, ...rows].map(lineOf).join('')));
}
