// A job as a command for a POSIX shell.

import type { Job, LookupOptions, Reference } from 'rowmatch';
import { join } from 'shlex';
import { cacheOptions } from '../library.ts';
import { addedOf, columnsOf, type Key, keysOf, listOf, nameOfAdded, statedIn } from './options.ts';
import { isCacheFileName } from './paths.ts';
import { textOfRule } from './rules.ts';

export const JOB_FILE_NAME = 'job.json';
export const RUN_JOB_FILE = `rowmatch run ${JOB_FILE_NAME}`;

type Flag = string[];

class FlagsCannotSayIt extends Error {}

function insist(holds: unknown): asserts holds {
  if (!holds) throw new FlagsCannotSayIt();
}

const insistNoneOf = (others: object): void => insist(statedIn(others).length === 0);

function flag(name: string, value: unknown): Flag[] {
  if (value === undefined || value === false) return [];
  return [value === true ? [`--${name}`] : [`--${name}`, String(value)]];
}

function escaped(text: string, separators: RegExp): string {
  insist(!text.includes('\\'));
  return text.replace(separators, '\\$&');
}

/** For a flag that takes a list, and for one that is only repeated. */
const listed = (...sides: string[]): string => sides.map((side) => escaped(side, /[,=]/g)).join('=');
const assigned = (name: string, value: string | undefined): string | undefined =>
  value === undefined ? undefined : `${escaped(name, /=/g)}=${escaped(value, /=/g)}`;

function fileArguments(side: 'input' | 'reference', options: Reference): { path: string; flags: Flag[] } {
  const {
    file,
    files,
    fileColumn,
    cacheFile,
    format,
    delimiter,
    quote,
    encoding,
    columns,
    skipLines,
    skipLastLines,
    nullText,
    sheet,
    gzip,
    ...others
  } = options;
  const [path = file ?? cacheFile, ...further] = files ?? [];
  insist(further.every((each) => typeof each === 'string'));
  insistNoneOf(others);
  insist(typeof path === 'string' && isCacheFileName(path) === !!cacheFile && gzip !== false);
  // The command line would take these for a database, a flag or the number of a sheet.
  insist(!/^(?:-.|\w{2,}:)|\.(?:duckdb|d?db)$/i.test(path) && !(typeof sheet === 'string' && /^\d\d?$/.test(sheet)));
  const flags = [
    ...further.flatMap((each) => flag(`${side}-files`, each)),
    ...flag(`${side}-file-column`, fileColumn),
    ...Object.entries({ format, encoding, sheet, gzip }).flatMap(([name, value]) => flag(`${side}-${name}`, value)),
    ...flag(`${side}-delimiter`, delimiter === '\t' ? 'tab' : delimiter),
    ...flag(`${side}-quote`, quote === null ? 'none' : quote),
    ...flag(`${side}-columns`, columns?.map((name) => escaped(name, /,/g)).join()),
    ...flag(`${side}-skip-lines`, skipLines),
    ...flag(`${side}-skip-last-lines`, skipLastLines),
    ...[nullText].flat().flatMap((text) => flag(`${side}-null-text`, text)),
  ];
  return { path, flags };
}

/** `name` is the input column by which the flags know the key or the range. */
function typeFlags(name: string, { type, inputFormat, referenceFormat }: Partial<Key>): Flag[] {
  return [
    ...flag('type', type && listed(name, type)),
    ...listOf(inputFormat).flatMap((format) => flag('input-key-format', assigned(name, format))),
    ...listOf(referenceFormat).flatMap((format) => flag('reference-key-format', assigned(name, format))),
  ];
}

/** The flags give an option to every key that has this name on either side. */
function insistNamesOne(name: string, lookup: LookupOptions): void {
  const names = keysOf(lookup).map((key) => [columnsOf(key, 'input')[0], columnsOf(key, 'reference')[0]]);
  insist([...names, [lookup.range?.input]].filter((pair) => pair.includes(name)).length === 1);
}

function keyFlags(lookup: LookupOptions): Flag[] {
  const keys = keysOf(lookup);
  return keys.flatMap((key) => {
    const {
      input,
      reference,
      type,
      inputFormat,
      referenceFormat,
      inputTransform,
      referenceTransform,
      split,
      match,
      boundary,
      ...others
    } = key;
    const [name, partner] = [columnsOf(key, 'input')[0], columnsOf(key, 'reference')[0]];
    insistNoneOf(others);
    const sideFlags = (['input', 'reference'] as const).flatMap((side) => [
      ...columnsOf(key, side)
        .slice(1)
        .flatMap((column) => flag(`${side}-join`, listed(name, column))),
      ...listOf<object>(key[`${side}Transform`]).flatMap((step) =>
        flag(`${side}-transform`, forKey(name, Object.entries(step)[0].join(':'))),
      ),
    ]);
    const options = [
      ...typeFlags(name, key),
      ...sideFlags,
      ...flag('boundary', assigned(name, boundary)),
      ...flag('split', assigned(name, split)),
      ...flag('match', match && listed(name, match)),
    ];
    if (options.length > 0) insistNamesOne(name, lookup);
    return [...flag('on', name === partner ? listed(name) : listed(name, partner)), ...options];
  });

  /** The step of a lone key needs no name, and then no escapes, which would spoil a pattern. */
  function forKey(name: string, step: string): string | undefined {
    return keys.length === 1 ? step : assigned(name, step);
  }
}

function rangeFlags(lookup: LookupOptions): Flag[] {
  if (!lookup.range) return [];
  const { input, from = '', to = '', toExclusive, emptyBound, offsets } = lookup.range;
  insist(![from, to].some((bound) => /\.\.|^\.|\.$/.test(bound)));
  insistNamesOne(input, lookup);
  return [
    ...flag('range', assigned(input, `${from}..${to}`)),
    ...flag('to-exclusive', toExclusive),
    ...flag('empty-bound', emptyBound),
    ...flag('offsets', offsets),
    ...typeFlags(input, lookup.range),
  ];
}

function columnFlags(lookup: LookupOptions): Flag[] {
  if (lookup.add?.length === 0) return flag('add-nothing', true);
  return addedOf(lookup, []).flatMap((added, at, all) => {
    const {
      column,
      as,
      replace,
      default: value,
      aggregate,
      separator,
      distinct,
      type,
      referenceFormat,
      ...others
    } = added;
    const name = nameOfAdded(added);
    insistNoneOf(others);
    insist(value === undefined || typeof value === 'string');
    // The command line adds its one count last.
    insist(column || (as && at === all.length - 1));
    const adding =
      column &&
      (replace ? flag('replace', listed(replace, column)) : flag('add', as ? listed(as, column) : listed(column)));
    return [
      ...(adding || flag('count', as)),
      ...flag('aggregate', column && aggregate && listed(name, aggregate)),
      ...flag('add-type', type && listed(name, type)),
      ...listOf(referenceFormat).flatMap((format) => flag('add-format', assigned(name, format))),
      ...flag('separator', assigned(name, separator)),
      ...flag('distinct', distinct && listed(name)),
      ...flag('default', assigned(name, value)),
    ];
  });
}

function lookupFlags(lookup: LookupOptions): Flag[] {
  const {
    reference,
    on,
    range,
    add,
    cache,
    compare,
    noMatch = 'fail',
    matchedColumn,
    duplicates,
    nullKeys,
    keyCounts,
    unused,
    matchedByColumn,
    ...others
  } = lookup;
  const { mode, sizeMB, missPercent, ttlSeconds, batchSize } = cacheOptions(lookup);
  insistNoneOf(others);
  const settings = {
    compare: compare && textOfRule(compare),
    'on-no-match': noMatch,
    'matched-column': matchedColumn,
    duplicates,
    'null-keys': nullKeys,
    'matched-by-column': matchedByColumn,
    unused,
    'key-counts': keyCounts,
    cache: cache && mode,
    'size-mb': sizeMB,
    'miss-percent': missPercent,
    'ttl-seconds': ttlSeconds,
    'batch-size': batchSize,
  };
  return [
    ...keyFlags(lookup),
    ...rangeFlags(lookup),
    ...columnFlags(lookup),
    ...Object.entries(settings).flatMap((setting) => flag(...setting)),
  ];
}

function outputFlags({ output = {}, onBadRow }: Job): Flag[] {
  const { match, noMatch, error, escapeFormulas, columns = [], omit = [], ...others } = output;
  insistNoneOf(others);
  insist(columns.every((each) => (typeof each === 'string' ? each : each.column)));
  return [
    ...columns.flatMap((each) =>
      flag('output-columns', typeof each === 'string' ? listed(each) : listed(...listOf(each.as), each.column)),
    ),
    ...omit.flatMap((name) => flag('output-omit', listed(name))),
    ...flag('output', match),
    ...flag('no-match-output', noMatch),
    ...flag('error-output', error),
    ...flag('on-bad-row', onBadRow ?? (error && 'fail')),
    ...flag('escape-formulas', escapeFormulas),
    ...flag('no-escape-formulas', escapeFormulas === false),
  ];
}

/** Falls back to running the saved job where flags cannot say all of it. */
export function asCommand(job: Job): string {
  try {
    const [lookup] = job.lookups;
    insist(job.lookups.length === 1 && !job.params);
    const files = [fileArguments('input', job.input), fileArguments('reference', lookup.reference)];
    const flags = [...files.flatMap((file) => file.flags), ...lookupFlags(lookup), ...outputFlags(job)];
    return [['rowmatch', 'lookup', ...files.map(({ path }) => path)], ...flags].map(join).join(' \\\n  ');
  } catch (error) {
    if (error instanceof FlagsCannotSayIt) return RUN_JOB_FILE;
    throw error;
  }
}
