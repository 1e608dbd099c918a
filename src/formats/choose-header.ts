// Finds the header among the first lines of a file or a sheet, where titles and notes may stand above it.
import { advice, option } from '../base/advice.ts';
import { errorAt, type Origin } from '../base/errors.ts';
import type { Cell } from '../base/rows.ts';
import { looseName } from '../job/find-column.ts';
import type { FileOptions } from '../job/schema.ts';
import type { ReadRequest } from './format.ts';

export const HEADER_SEARCH_LINES = 50;

/** One way to read one line. */
export interface Candidate {
  fields: string[];
  /** Absent in a sheet, where the length of a row says nothing, since its last empty cells are not stored. */
  delimiter?: string;
  followsBlank: boolean;
  /** The fields of the next line that is not blank, read the same way. */
  below(): string[] | undefined;
  /** Whether the search may end here, if the line holds the names. */
  endsSearch(): boolean;
}

const NUMBER_OR_DATE = /^[\d\s.,:/%+-]+$/;
const LABEL_OR_YEAR = /:\s*$|\d{4}/;

const isFilled = (field = ''): boolean => field.trim() !== '';
const hasNumbers = ({ fields }: Candidate): boolean =>
  fields.some((field) => isFilled(field) && NUMBER_OR_DATE.test(field));
const widthOf = (lines: Candidate[]): number => Math.max(1, ...lines.map(({ fields }) => fields.length));

export function filledCount(fields: string[]): number {
  return fields.filter(isFilled).length;
}

function holds(fields: string[], names: string[]): boolean {
  const present = new Set(fields.map(looseName));
  return names.every((name) => present.has(looseName(name)));
}

/** A title may be the name of a key, and no more. */
function isKeyAsTitle({ fields, below }: Candidate, names: string[]): boolean {
  if (filledCount(fields) > 1) return false;
  const next = below() ?? [];
  return filledCount(next) > 1 && holds(next, names);
}

/** How many of the table's columns a line names. Fields beyond the table, as of a title with commas, lose a tie. */
function namedColumns(line: Candidate, others: Candidate[][]): number {
  if (line.delimiter === undefined) return filledCount(line.fields);
  const width = widthOf(others.flat().filter(({ delimiter }) => delimiter === line.delimiter));
  return filledCount(line.fields.slice(0, width)) - (filledCount(line.fields.slice(width)) > 0 ? 0.5 : 0);
}

/** Whether one way to read a line has the header's delimiter and width. */
function fits(header: Candidate, readings: Candidate[]): boolean {
  return readings.some(
    ({ delimiter, fields }) => delimiter === header.delimiter && fields.length === header.fields.length,
  );
}

function fitsMost(header: Candidate, lines: Candidate[][]): boolean {
  return 2 * lines.filter((readings) => fits(header, readings)).length > lines.length;
}

/** Whether most lines below fit this one. A gap below it marks a title, as a rule. */
function headsTable(line: Candidate, below: Candidate[][]): boolean {
  if (line.fields.length < 2 || below[0]?.[0]?.followsBlank) return false;
  return fitsMost(line, below);
}

/** The largest group of readings with one delimiter and one width. */
function usualReadings<C extends Candidate>(lines: C[][]): C[] {
  const groups = new Map<string, C[]>();
  // Any line reads as one field under a delimiter that it lacks.
  for (const reading of lines.flatMap((all) => all.filter(({ fields }, at) => at === 0 || fields.length > 1))) {
    const layout = `${reading.delimiter}${reading.fields.length}`;
    groups.set(layout, [...(groups.get(layout) ?? []), reading]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length || b[0].fields.length - a[0].fields.length)[0] ?? [];
}

/** Both a title and a header may leave columns unnamed, so it takes two more signs to make a line a title. */
function isPlainlyTitle(line: Candidate, below: Candidate[]): boolean {
  const columns = Array.from({ length: widthOf(below) }, (_, column) => column);
  const used = columns.filter((column) => below.some(({ fields }) => isFilled(fields[column])));
  const named = used.filter((column) => isFilled(line.fields[column]));
  if (named.length === 0) return used.length > 0;
  // A pivot table names all its columns but those of its row labels.
  if (named.length > 1 && named[0] === used.at(-named.length) && !below[0].followsBlank) return false;
  // The first column counts as named, since pandas and R give their row labels no name.
  const fullness = ({ fields }: Candidate): number =>
    used.filter((column, at) => !at || isFilled(fields[column])).length;
  const counts = below.map(fullness);
  const at = counts.indexOf(Math.max(...counts));
  const [fullest, ...rows] = below.slice(at);
  const own = fullness(line);
  // One row far down with notes beside it starts no table.
  if (counts[at] <= own || (at > 1 && !fullest.followsBlank && !(counts[at + 1] > own))) return false;
  const signs = [
    2 * named.length <= used.length,
    named.length === 1 && used.length > 2 && named[0] !== used.at(-1),
    line.fields.some((field) => LABEL_OR_YEAR.test(field)),
    fullest.followsBlank,
    !hasNumbers(fullest),
    !hasNumbers(fullest) && rows.length > 0 && rows.every(hasNumbers),
  ];
  return signs.filter(Boolean).length >= 2;
}

/** A title with commas is wider than its table, but so is a header over rows that lost their last empty fields. */
function isWideTitle(line: Candidate, below: Candidate[]): boolean {
  if (below.length === 0 || line.fields.length <= widthOf(below)) return false;
  return below[0].followsBlank || (hasNumbers(line) && !hasNumbers(below[0]) && below.some(hasNumbers));
}

/** Without names to go by: the first line that is not plainly a title. */
function byLayout<C extends Candidate>(lines: C[][]): C | undefined {
  const usual = usualReadings(lines);
  const width = Math.max(...usual.map(({ fields }) => fields.findLastIndex((field) => field !== '') + 1));
  const alike = lines.flat().filter(({ delimiter }) => delimiter === usual[0].delimiter);
  function isHeader(line: C, at: number): boolean {
    const below = alike.slice(at + 1);
    if (line.delimiter !== undefined && (line.fields.length < width || isWideTitle(line, below))) return false;
    return !isPlainlyTitle(line, below);
  }
  return alike.find(isHeader) ?? alike[0];
}

/** A line that holds the names, and its place among the lines. */
interface Holder<C> {
  line: C;
  at: number;
}

/**
 * Decimal commas can make the rows of a table fit a title with a comma. Its header then stands right below the title,
 * has words above numbers, and unlike a list within a value, has its delimiter in several of the title's columns.
 */
function isBelowTitle({ line, at }: Holder<Candidate>, title: Holder<Candidate>, lines: Candidate[][]): boolean {
  const asRow = lines[at].find(({ delimiter }) => delimiter === title.line.delimiter)?.fields ?? [];
  const parted = asRow.filter((field) => field.includes(line.delimiter as string));
  if (at !== title.at + 1 || parted.length < 2 || hasNumbers(line)) return false;
  const withNumbers = lines.slice(at + 1).map((readings) => readings.filter(hasNumbers));
  return fitsMost(line, withNumbers);
}

/** In a row of a table, another delimiter only parts a list within a value. */
function listsAmong<C extends Candidate>(holders: Holder<C>[], lines: C[][]): Holder<C>[] {
  const table = holders.find(({ line, at }) => headsTable(line, lines.slice(at + 1)));
  if (!table) return [];
  const isInRow = ({ line, at }: Holder<C>): boolean =>
    at > table.at && line.delimiter !== table.line.delimiter && fits(table.line, lines[at]);
  const inRows = holders.filter(isInRow);
  return inRows.length === 1 && isBelowTitle(inRows[0], table, lines) ? [] : inRows;
}

/**
 * Of the lines that hold `names`, the first that names the most columns. `lines` gives the ways to read each line,
 * likeliest first, and none for a blank one. It is read no further than needed. A `rival` is a line that was taken for a
 * row, but would be the header under another delimiter.
 */
export function chooseHeader<C extends Candidate>(lines: Iterable<C[]>, names: string[]): { header?: C; rival?: C } {
  const seen: C[][] = [];
  const holders: Holder<C>[] = [];
  for (const candidates of lines) {
    for (const line of names.length > 0 ? candidates : []) {
      if (!holds(line.fields, names) || isKeyAsTitle(line, names)) continue;
      if (holders.length === 0 && line.endsSearch()) return { header: line };
      holders.push({ line, at: seen.length });
    }
    seen.push(candidates);
  }
  function fullest(among: Holder<C>[]): Holder<C> | undefined {
    const scores = among.map(({ line, at }) =>
      namedColumns(line, at + 1 < seen.length ? seen.slice(at + 1) : seen.slice(0, at)),
    );
    return among[scores.indexOf(Math.max(...scores))];
  }
  const lists = listsAmong(holders, seen);
  const header = fullest(holders.filter((holder) => !lists.includes(holder)))?.line ?? byLayout(seen);
  // A name that is in several rows, or below most of them, is surely a value.
  const list = lists.length === 1 && 2 * lists[0].at < seen.length ? lists[0] : undefined;
  const isRival = list && list === fullest(holders) && headsTable(list.line, seen.slice(list.at + 1));
  return { header, rival: isRival ? list.line : undefined };
}

export function findGridHeader(
  rows: Cell[][],
  options: FileOptions,
  names: string[],
  origin: Origin,
): ReturnType<ReadRequest['findHeader']> {
  const { skipLines, columns } = options;
  if (columns) return { names: columns, firstRow: skipLines ?? 0 };
  const lines = rows
    .slice(0, (skipLines ?? 0) + 2 * HEADER_SEARCH_LINES)
    .map((cells, index) => ({
      index,
      fields: cells.slice(0, cells.findLastIndex(Boolean) + 1).map((cell) => cell ?? ''),
    }))
    .filter(({ index, fields }) => index >= (skipLines ?? 0) && filledCount(fields) > 0);
  const candidates = lines.map((line, at) => ({
    ...line,
    followsBlank: at > 0 && line.index > lines[at - 1].index + 1,
    below: () => lines[at + 1]?.fields,
    endsSearch: () => false,
  }));
  const searched = candidates.slice(0, skipLines === undefined ? HEADER_SEARCH_LINES : 1);
  const { header } = chooseHeader(
    searched.map((candidate) => [candidate]),
    names,
  );
  if (!header)
    throw errorAt(
      'empty_file',
      origin,
      advice`there is no header, and no row. Check the file and its ${option('sheet')}.`,
    );
  // Empty cells at the end of the header are columns where rows use them.
  const used = Math.max(...lines.map(({ index, fields }) => (index < header.index ? 0 : fields.length)));
  return { names: Array.from(rows[header.index].slice(0, used), (cell) => cell ?? ''), firstRow: header.index + 1 };
}
