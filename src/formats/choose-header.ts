// Finds the header among the first lines of a file or a sheet, where titles and notes may stand above it.
import { looseName } from '../job/find-column.ts';

export const HEADER_SEARCH_LINES = 50;

/** One way to read one line. */
export interface Candidate {
  fields: string[];
  delimiter?: string;
  /** The next line that is not blank, read the same way, and whether it is as wide as this one. */
  below(): { fields: string[]; isAsWide: boolean } | undefined;
}

export function filledCount(fields: string[]): number {
  return fields.filter((field) => field.trim() !== '').length;
}

function holds(fields: string[], names: string[]): boolean {
  const present = new Set(fields.map(looseName));
  return names.every((name) => present.has(looseName(name)));
}

/** A spreadsheet pads a title with empty cells, so it is as wide as the header under it. */
function isPaddedTitle({ fields, below }: Candidate, names: string[]): boolean {
  const next = below()?.fields ?? [];
  return filledCount(fields) === 1 && filledCount(next) > 1 && holds(next, names);
}

/** The largest group of readings with one delimiter and one width. */
function usualReadings<C extends Candidate>(lines: C[][]): C[] {
  const groups = new Map<string, C[]>();
  // Any line reads as one field under a delimiter that it lacks.
  for (const reading of lines.flatMap((all) => all.filter(({ fields }, at) => at === 0 || fields.length > 1))) {
    const shape = `${reading.delimiter}${reading.fields.length}`;
    groups.set(shape, [...(groups.get(shape) ?? []), reading]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length || b[0].fields.length - a[0].fields.length)[0] ?? [];
}

/** Without names to go by: the first line as wide as the values of most lines. */
function byShape<C extends Candidate>(lines: C[][]): C | undefined {
  const usual = usualReadings(lines);
  const width = Math.max(...usual.map(({ fields }) => fields.findLastIndex((field) => field !== '') + 1));
  const alike = lines.flat().filter(({ delimiter }) => delimiter === usual[0].delimiter);
  const isHeader = (line: C): boolean => line.fields.length >= width && !isPaddedTitle(line, []);
  const isNamed = (line: C): boolean => filledCount(line.fields) >= Math.min(2, line.fields.length);
  return alike.find((line) => isHeader(line) && isNamed(line)) ?? alike.find(isHeader) ?? alike[0];
}

/**
 * `lines` gives the ways to read each line, likeliest first, and none for a blank one. It is read no further than
 * needed, so that a slow stream can start as soon as its header and first row are there.
 */
export function chooseHeader<C extends Candidate>(lines: Iterable<C[]>, names: string[]): C | undefined {
  const seen: C[][] = [];
  let firstHolder: C | undefined;
  for (const candidates of lines) {
    seen.push(candidates);
    for (const candidate of names.length > 0 ? candidates : []) {
      if (!holds(candidate.fields, names)) continue;
      if (isPaddedTitle(candidate, names)) continue;
      if (candidate.below()?.isAsWide) return candidate;
      firstHolder ??= candidate;
    }
  }
  return firstHolder ?? byShape(seen);
}
