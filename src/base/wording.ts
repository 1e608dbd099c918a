// How users' text is shown in messages.
import type { Cell } from './rows.ts';
import { LONGEST_SECRET, redactValue } from './secrets.ts';

const LONGEST_QUOTE = 80;
const LONGEST_LIST = 30;
/** Controls, characters that leave no mark, and every space but the plain one. */
const INVISIBLE = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

export function showInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    const hex = (character.codePointAt(0) as number).toString(16);
    return { '\t': '\\t', '\n': '\\n', '\r': '\\r' }[character] ?? `\\u{${hex}}`;
  });
}

/** In quotes, short, and safe to print on a terminal. */
export function quote(cell: Cell): string {
  if (cell === null) return 'NULL';
  // Before it is cut, since a password is known by what follows it.
  const text = redactValue(cell.slice(0, LONGEST_SECRET));
  return `"${showInvisible(text.slice(0, LONGEST_QUOTE))}${text.length > LONGEST_QUOTE ? '…' : ''}"`;
}

export function quoteAll(cells: Cell[]): string {
  const rest = cells.length > LONGEST_LIST ? ` and ${cells.length - LONGEST_LIST} more` : '';
  return cells.slice(0, LONGEST_LIST).map(quote).join(', ') + rest;
}

export function quoteKey(key: Cell[]): string {
  return key.length === 1 ? quote(key[0]) : `(${quoteAll(key)})`;
}

/** Such as "1,200". `toLocaleString` takes 12 ms the first time. */
export const formatCount = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

/** Such as "1,200 rows". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function editDistance(left: string, right: string): number {
  let previous = Array.from({ length: right.length + 1 }, (_, index) => index);
  for (let i = 0; i < left.length; i++) {
    const current = [i + 1];
    for (let j = 0; j < right.length; j++) {
      current.push(Math.min(current[j] + 1, previous[j + 1] + 1, previous[j] + Number(left[i] !== right[j])));
    }
    previous = current;
  }
  return previous[right.length];
}

/** A sentence that suggests the nearest name, with a space before it; nothing if no name is near. */
export function didYouMean(wanted: string, names: string[]): string {
  const simplify = (name: string): string => name.slice(0, LONGEST_QUOTE).toLowerCase();
  const [nearest] = names
    .map((name) => ({ name, distance: editDistance(simplify(wanted), simplify(name)) }))
    .filter(({ name, distance }) => distance <= Math.max(2, name.length / 2, wanted.length / 2))
    // The start of a dotted path is no other spelling of it.
    .filter(({ name }) => !wanted.startsWith(`${name}.`))
    .sort((a, b) => a.distance - b.distance);
  return nearest ? ` Did you mean ${quote(nearest.name)}?` : '';
}

/** Such as "3", or in a list of files, "3 of may.csv". */
export const lineOfFile = ({ line, file }: { line?: number; file?: string }): string =>
  `${line}${file ? ` of ${file}` : ''}`;
