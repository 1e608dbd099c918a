// Turns the matches of one key into the choices that a review offers, and tells apart the rows that share a name.
import { looseName } from '../library.ts';
import { type Cells, type NamedCells, namesOf, type Pair } from './decisions-file.ts';
import type { Subject } from './subject.ts';

export interface Match {
  key: Cells;
  /** The row's other columns, where they were asked for. */
  cells: NamedCells;
  similarity: number;
  confidence: number;
}

export interface Candidate extends Match {
  /** The cells in which it differs from the candidates that look like it. */
  shown?: NamedCells;
  /** The cells that a decision must hold to find this row again. */
  row?: NamedCells;
}

export const MOST_NAMES = 3;
const MOST_SHOWN_CELLS = 4;
const MOST_SHOWN_CHARACTERS = 60;

const isSameKey = (one: Cells, other?: Cells): boolean => one.every((cell, at) => cell === other?.[at]);
const textAt = ({ cells }: Match, at: number): string => cells[at][1] ?? '';

/** Rows whose keys are equal under the rule, such as Huíla and Huila, always have the same scores. */
const looksLike = (one: Match, other: Match): boolean =>
  one.similarity === other.similarity && one.confidence === other.confidence;

export const hasTwins = (matches: Match[]): boolean =>
  matches.some((match, at) => at > 0 && looksLike(match, matches[at - 1]));

/** The places of the columns in which some rival differs. */
const differencesOf = (match: Match, rivals: Match[]): number[] =>
  [...match.cells.keys()].filter((at) => rivals.some((rival) => textAt(rival, at) !== textAt(match, at)));

/**
 * As few cells as tell a row from its namesakes, since a change in any makes the decision stale. A run loads only the
 * columns that it adds, so those come first.
 */
function identifying(match: Match, namesakes: Match[], { added }: Subject): NamedCells {
  const differing = differencesOf(match, namesakes);
  const loaded = differing.filter((at) => added?.map(looseName).includes(looseName(match.cells[at][0])) ?? true);
  const alone = (loaded.length > 0 ? loaded : differing).filter((at) => textAt(match, at)).map((at) => [at]);
  const tellsApart = (places: number[]): boolean =>
    namesakes.every((other) => places.some((at) => textAt(other, at) !== textAt(match, at)));
  return ([...alone, loaded].find(tellsApart) ?? differing).map((at) => match.cells[at]);
}

const shortened = (cell: string | null): string | null =>
  cell && cell.length > MOST_SHOWN_CHARACTERS ? `${cell.slice(0, MOST_SHOWN_CHARACTERS)}…` : cell;

function candidateOf(match: Match, others: Match[], subject: Subject): Candidate {
  const rivals = others.filter((other) => looksLike(match, other));
  if (rivals.length === 0) return match;
  const namesakes = rivals.filter(({ key }) => isSameKey(key, match.key));
  const own = identifying(match, namesakes, subject);
  const differing = differencesOf(match, rivals).map((at) => match.cells[at]);
  const first = new Set([...own, ...differing]);
  const kept = [...first].slice(0, Math.max(own.length, MOST_SHOWN_CELLS));
  const shown = differing.filter((cell) => kept.includes(cell));
  // Where a lookup takes every row of a key, a decision keeps to one spelling only if it says so.
  const spelling = namesOf(subject.level, 'reference').map((name, at): NamedCells[0] => [name, match.key[at]]);
  return {
    ...match,
    shown: shown.map(([column, cell]) => [column, shortened(cell)]),
    row: subject.takesAll ? spelling : own,
  };
}

/** The rows of the first few names. Those that nothing tells apart are one, as are all of a name if all are taken. */
export function candidatesOf(matches: Match[], subject: Subject): Candidate[] {
  const names = new Set<string>();
  const distinct = new Map<string, Match>();
  for (const match of matches) {
    const name = JSON.stringify(match.key);
    if (names.size < MOST_NAMES) names.add(name);
    const id = subject.takesAll ? name : name + JSON.stringify(match.cells.map(([, cell]) => cell ?? ''));
    if (!distinct.has(id)) distinct.set(id, match);
  }
  const all = [...distinct.values()];
  const othersOf = (match: Match): Match[] => all.filter((other) => other !== match);
  return all
    .filter(({ key }) => names.has(JSON.stringify(key)))
    .map((match) => candidateOf(match, othersOf(match), subject));
}

/** The candidate that a run takes for a decision: an empty cell rules no row out, but prefers one that has it empty. */
export function chosenAmong(candidates: Candidate[], pair?: Pair): Candidate | undefined {
  const stated = new Map(pair?.row?.map(([column, cell]) => [looseName(column), cell ?? '']));
  const misfits = ({ cells }: Candidate): string[] =>
    cells.flatMap(([column, cell]) => {
      const wanted = stated.get(looseName(column));
      return wanted === undefined || wanted === (cell ?? '') ? [] : [wanted];
    });
  const fitting = candidates.filter((each) => isSameKey(each.key, pair?.reference) && !misfits(each).some(Boolean));
  return fitting.find((each) => misfits(each).length === 0) ?? fitting[0];
}
