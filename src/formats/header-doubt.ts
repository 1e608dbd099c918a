// The names of a job's keys never choose the header, but they can show that the layout's choice is not the only one.
import { type Advice, advice, naming, option } from '../base/advice.ts';
import { errorAt, type Origin, type RowmatchError } from '../base/errors.ts';
import { quote } from '../base/wording.ts';
import { indexesOf, looseName } from '../job/find-column.ts';
import {
  chooseHeader,
  filledCount,
  headsNumbers,
  isFilled,
  isWords,
  type LineReading,
  partedBy,
} from './choose-header.ts';

export interface HeaderSearch {
  /** The names that the header should hold. A preview knows none. */
  names: string[];
  /** The lowest line that may be the header. */
  lastLine: number;
  origin: Origin;
}

const SHOWN_CHARACTERS = 60;

export function holds({ fields }: LineReading, names: string[]): boolean {
  const present = new Set(fields.map(looseName));
  return names.length > 0 && names.every((name) => present.has(looseName(name)));
}

const keyAt = ({ fields }: LineReading, [key]: string[]): number => fields.map(looseName).indexOf(looseName(key));

/**
 * The first line, if it holds the keys and names every field of the line right below it. Whatever follows, that is the
 * header or the run stops, so a stream need not wait for more.
 */
export function plainHeader<R extends LineReading>([first, second]: R[][], names: string[]): R | undefined {
  if (!second || second[0].followsBlank || second.some((reading) => holds(reading, names))) return undefined;
  const hasEachOnce = (fields: string[]): boolean =>
    names.length > 0 && names.every((name) => indexesOf(name, fields).length === 1);
  return first.find(({ fields, delimiter }) => {
    const below = fields.length > 1 ? partedBy([second], delimiter)[0] : second[0];
    const isFull = fields.slice(fields.findIndex(isFilled)).every(isFilled);
    return isFull && below.fields.length === fields.length && hasEachOnce(fields);
  });
}

/** A skipped line with the keys, where the header could be one of its rows that has a key's name for a value. */
function rivalAbove(header: LineReading, lines: LineReading[][], names: string[]): LineReading | undefined {
  const rows = partedBy(lines, header.delimiter).filter(({ line }) => line > header.line);
  if (header.followsBlank || headsNumbers(header, rows)) return undefined;
  const asRows = lines.flat().filter(({ line }) => line === header.line);
  const couldHead = (reading: LineReading): boolean =>
    asRows.some((row) => row.delimiter === reading.delimiter && keyAt(row, names) !== keyAt(reading, names));
  return lines
    .flat()
    .find((each) => each.line < header.line && each.fields.length > 1 && holds(each, names) && couldHead(each));
}

/** Whether a table could start at a line: after a gap, with more names than the header, or with no full row between. */
function couldStart(reading: LineReading, header: LineReading, between: LineReading[][]): boolean {
  if (reading.followsBlank || between.length === 0) return true;
  // Among the rows of a table, another delimiter only parts a list within a value.
  if (reading.delimiter !== header.delimiter && header.fields.length > 1) return false;
  const named = ({ fields }: LineReading): number => filledCount(fields.slice(header.fields.findIndex(isFilled)));
  return named(reading) > named(header) || between.every(([line]) => named(line) < named(reading));
}

/** A later line of words with the keys. */
function rivalBelow(header: LineReading, lines: LineReading[][], names: string[]): LineReading | undefined {
  const below = lines.filter(([{ line }]) => line > header.line);
  const spelled = ({ fields }: LineReading): string => fields.map(looseName).join();
  function isRival(reading: LineReading, at: number): boolean {
    if (!holds(reading, names) || !isWords(reading)) return false;
    const rows = partedBy(below.slice(at + 1), reading.delimiter);
    const isAboveNumbers = reading.delimiter === header.delimiter && headsNumbers(reading, rows);
    if (!isAboveNumbers && !couldStart(reading, header, below.slice(0, at))) return false;
    const [next] = rows;
    // A name that is in one column of one row after another is a value.
    if (next && keyAt(next, names) === keyAt(reading, names)) return false;
    // A header comes again in files that were joined.
    if (spelled(reading) === spelled(header)) return false;
    return reading.delimiter === header.delimiter || next?.fields.length === reading.fields.length;
  }
  return below.flatMap((readings, at) => readings.filter((reading) => isRival(reading, at)))[0];
}

function rivalByNames(
  header: LineReading,
  lines: LineReading[][],
  { names, lastLine }: HeaderSearch,
): LineReading | undefined {
  if (names.length === 0) return undefined;
  const isSearched = (reading: LineReading | undefined): boolean => !!reading && reading.line <= lastLine;
  if (!holds(header, names)) return lines.flat().find((reading) => isSearched(reading) && holds(reading, names));
  return [plainHeader(lines, names), rivalAbove(header, lines, names), rivalBelow(header, lines, names)].find(
    (rival) => isSearched(rival) && rival !== header,
  );
}

/** A table of one column needs a delimiter that its values lack. */
function delimiterFor({ fields, delimiter }: LineReading, lines: LineReading[][]): string | undefined {
  const isAbsent = (one: string): boolean => !lines.flat().some((each) => each.delimiter === one && each.fields[1]);
  return fields.length > 1 ? delimiter : ([',', ';', '|'].find(isAbsent) ?? delimiter);
}

function doubtError(pair: LineReading[], lines: LineReading[][], origin: Origin): RowmatchError {
  const [upper, lower] = pair.sort((one, other) => one.line - other.line);
  const hasSeveral = lines.some(
    (readings) => readings.length > 1 && pair.some(({ line }) => line === readings[0].line),
  );
  const needsDelimiter = hasSeveral || delimiterFor(upper, lines) !== delimiterFor(lower, lines);
  function cure(reading: LineReading): Advice {
    const settings = [option('skipLines', reading.line - 1)];
    if (needsDelimiter) settings.push(option('delimiter', delimiterFor(reading, lines)));
    return naming(settings.map(({ message }) => message).join(' with '), ...settings.flatMap(({ cures }) => cures));
  }
  function shown({ line, fields }: LineReading): string {
    const text = fields.filter(isFilled).join(' | ');
    return `line ${line} (${quote(text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text)})`;
  }
  const doubt = `the header could be ${shown(upper)} or ${shown(lower)}`;
  const problem = advice`${doubt}. Set ${cure(upper)} for the first, or ${cure(lower)} for the second.`;
  return errorAt('ambiguous_header', { ...origin, line: upper.line }, problem);
}

/** The header of some lines, which are not none. Where two could be it, this throws. */
export function settleHeader<R extends LineReading>(lines: R[][], search: HeaderSearch): R {
  const { header, rival = rivalByNames(header, lines, search) } = chooseHeader(lines, search.lastLine);
  if (rival) throw doubtError([header, rival], lines, search.origin);
  return header;
}
