// A dotted path that the job names is a column of the input, and its value is also part of a nested column.
import { advice, option } from '../base/advice.ts';
import { invalidJob } from '../base/errors.ts';
import { quote } from '../base/wording.ts';
import { holdersOf } from '../formats/paths.ts';
import type { OutputColumn, OutputRows } from '../formats/writer.ts';
import { looseName } from '../job/find-column.ts';
import { FORMATS, type FormatName } from '../job/formats.ts';
import type { OutputOptions } from '../job/schema.ts';
import { ROUTE_MATCH } from '../kernel/generated.ts';

/** A nested column is written whole, so a path within it cannot be left out alone. */
function checkOmitted({ columns, input }: OutputRows, paths: Set<string>): void {
  const written = new Set(columns.map(({ name }) => name));
  const own = columns.flatMap(({ source }) => (source.kind === 'input' ? input.columns[source.index].name : []));
  const holders = new Map(own.map((name) => [looseName(name), name]));
  for (const path of paths) {
    const [holder] = written.has(path) ? [] : holdersOf(looseName(path)).flatMap((name) => holders.get(name) ?? []);
    if (holder === undefined) continue;
    const problem = `names ${quote(path)}, but the column ${quote(holder)} would still hold that value.`;
    throw invalidJob(advice`${option('output.omit')} ${problem} Omit ${quote(holder)} as a whole.`, { column: path });
  }
}

/** Where structs come out as they went in, a field needs no column beside its struct. */
function withoutPaths(columns: OutputColumn[], paths: Set<string>): OutputColumn[] {
  const replaced = columns.find(({ name, source }) => paths.has(name) && source.kind !== 'input');
  if (replaced) {
    const problem = `names ${quote(replaced.name)}, a field of a struct, which is written as it was read.`;
    const message = advice`${option('replace')} ${problem} Add the value as a column of its own.`;
    throw invalidJob(message, { column: replaced.name });
  }
  return columns.filter(({ name }) => !paths.has(name));
}

/** The columns of an output whose input has such paths. */
export function placePaths(rows: OutputRows, format: FormatName, options: OutputOptions): OutputColumn[] {
  const { columns, input, route } = rows;
  const isMatch = route === ROUTE_MATCH;
  // From JSON to JSON, the writer changes each object in place.
  if ((isMatch && options.columns) || (input.json && FORMATS[format].passesObjects)) return columns;
  const paths = new Set(input.columns.filter(({ isPath }) => isPath).map(({ name }) => name));
  if (isMatch) checkOmitted(rows, paths);
  const keepsStructs = input.hasSchema && (FORMATS[format].isColumnar || FORMATS[format].passesObjects);
  return keepsStructs ? withoutPaths(columns, paths) : columns;
}
