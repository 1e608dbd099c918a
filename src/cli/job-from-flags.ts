// Turns arguments into a job, which the schema then checks like any other.

import { isGlob } from '../adapters/node/glob.ts';
import { STANDARD_STREAM } from '../adapters/node/paths.ts';
import { invalidJob } from '../base/errors.ts';
import { quote } from '../base/wording.ts';
import { readsValues } from '../job/keys.ts';
import type { AddOptions, FileOptions, Job, LookupOptions, Reference } from '../job/schema.ts';
import { databaseKind } from '../job/source.ts';
import type { Rule } from '../keys/rules.ts';
import type { Step } from '../keys/transform.ts';
import { type Side, splitAt } from './flags.ts';

// biome-ignore lint/suspicious/noExplicitAny: Commander's values are untyped, and the job made of them is validated
export type Flags = Record<string, any>;

/** A step or a separator, in which `=` does not end the name of a key. */
const VALUE_ALONE = /^(?:after:|before:|pattern:|=)/;
const SWITCH_WITH_VALUE = /^(?:trim|locale)=/;

/** `name=value`, or a value alone. */
function assignment(text: string): { name?: string; value: string } {
  const [first, ...rest] = splitAt(text, '=');
  return rest.length > 0 ? { name: first, value: rest.join('=') } : { value: first };
}

function named(flag: string, texts: string[] = []): [string, string][] {
  return texts.map((text) => {
    const { name, value } = assignment(text);
    if (name === undefined) throw invalidJob(`${flag} takes NAME=VALUE, not ${quote(text)}.`);
    return [name, value];
  });
}

export function paramsFrom(flags: Flags): Record<string, string> {
  return Object.fromEntries(named('--param', flags.param));
}

export function ruleFrom(text: string): Rule {
  if (!/^ignore[A-Z]|^normalize|[+=]/.test(text)) return text;
  return Object.fromEntries(
    text
      .split('+')
      .map(assignment)
      .map(({ name, value }) => (name ? [name, value] : [value, true])),
  );
}

/** Only for printing, or for checking: JSON has no undefined. */
function withoutGaps<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

function locationFrom(paths: string[]): FileOptions {
  const files = paths.map((path) => (/^https?:\/\//i.test(path) ? { url: path } : path));
  const [first] = files;
  if (files.length > 1 || (typeof first === 'string' && isGlob(first))) return { files };
  return typeof first === 'string' ? { file: first } : first;
}

function fileFrom(path: string, side: Side, flags: Flags): FileOptions {
  const flag = (name: string): Flags[string] => flags[side + name];
  return {
    ...locationFrom([path, ...(flag('Files') ?? [])]),
    fileColumn: flag('FileColumn'),
    format: flag('Format'),
    gzip: flag('Gzip'),
    delimiter: flag('Delimiter'),
    quote: flag('Quote') === 'none' ? null : flag('Quote'),
    encoding: flag('Encoding'),
    columns: flag('Columns'),
    skipLines: flag('SkipLines'),
    skipLastLines: flag('SkipLastLines'),
    nullText: flag('NullText'),
    // No workbook has a hundred sheets, but many have one named for a year.
    sheet: /^[1-9]\d?$/.test(flag('Sheet')) ? Number(flag('Sheet')) : flag('Sheet'),
  };
}

export function cacheFileFrom(path: string): NonNullable<Reference['cacheFile']> {
  return /^https?:\/\//i.test(path) ? { url: path } : path;
}

export function referenceFrom(path: string, flags: Flags): Reference {
  if (/\.rmc$|^https?:\/\/[^?#]*\.rmc[?#]/i.test(path)) {
    return withoutGaps({ cacheFile: cacheFileFrom(path), timeoutSeconds: flags.timeoutSeconds });
  }
  const sql = /\.sql$/i.test(flags.referenceSql) ? { file: flags.referenceSql } : flags.referenceSql;
  const env = /^env:(.+)/.exec(path)?.[1];
  if (env || databaseKind(path) !== 'duckdb' || /\.(?:duckdb|ddb|db)$/i.test(path) || flags.referenceTable) {
    return { database: env ? { env } : path, table: flags.referenceTable, sql, timeoutSeconds: flags.timeoutSeconds };
  }
  const file = fileFrom(path, 'reference', flags);
  return sql ? { sql, tables: { reference: file } } : file;
}

/** Such as `after:@` or `last:10`. */
function stepFrom(text: string): Step {
  const [, name, value] = /^(\w+):(.*)$/s.exec(text) ?? [];
  if (name === undefined)
    throw invalidJob(`A step is written NAME:VALUE, such as after:@ or last:10, not ${quote(text)}.`);
  return { [name]: name === 'first' || name === 'last' ? Number(value) : value };
}

const namesKey = (text: string): boolean => text.includes('=');

function shareFrom(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text)))
    throw invalidJob(`--min-similarity takes a number from 0 to 1, not ${quote(text)}.`);
  return Number(text);
}

function fuzzyFrom({ minConfidence, minSimilarity = [], maxMatches, decisions }: Flags): LookupOptions['fuzzy'] {
  const fuzzy = withoutGaps({
    minConfidence,
    minSimilarity: (minSimilarity as string[])
      .filter((text) => !namesKey(text))
      .map(shareFrom)
      .at(-1),
    maxMatches,
    decisions: decisions && { file: decisions },
  });
  return Object.keys(fuzzy).length > 0 ? fuzzy : undefined;
}

function keysFrom(flags: Flags): Pick<LookupOptions, 'on' | 'range' | 'compare'> {
  const on = ((flags.on ?? []) as string[])
    .map(assignment)
    .map(({ name, value }) => ({ input: name ?? value, reference: value }));
  const [[input, bounds] = []] = named('--range', flags.range && [flags.range]);
  const [from, to] = bounds?.split('..').map((bound) => bound || undefined) ?? [];
  const { toExclusive, emptyBound, offsets } = flags;
  const range = input === undefined ? undefined : { input, from, to, toExclusive, emptyBound, offsets };
  if (on.length === 0 && !range) throw invalidJob('Name the key column with --on, such as --on customer=customer_id.');

  /** A value with no key before it is for the range if that can take it, and otherwise for every key. */
  function keysNamed(flag: string, name: string | undefined, suitsRange: boolean): object[] {
    const candidates: { input: string; reference?: string }[] = range && suitsRange ? [range, ...(name ? on : [])] : on;
    const keys = candidates.filter((key) => name === undefined || key.input === name || key.reference === name);
    if (keys.length === 0) throw invalidJob(`${flag} names ${quote(name ?? '')}, which is not a key.`);
    return keys;
  }

  /** By key, the values that a flag gives it: several if it is repeated with the same name, or with none. */
  function valuesOf(flag: string, texts: string[] = [], suitsRange = false): Map<object, string[]> {
    const given = texts.map((text) => (VALUE_ALONE.test(text) ? { value: text } : assignment(text)));
    return new Map(
      given.flatMap(({ name }) => {
        const values = given.filter((other) => other.name === name).map(({ value }) => value);
        return keysNamed(flag, name, suitsRange).map((key) => [key, values] as const);
      }),
    );
  }

  const rules: string[] = flags.compare ?? [];
  const isForAll = (text: string): boolean => !/^[^+=]*=/.test(text) || SWITCH_WITH_VALUE.test(text);
  const last = (values: string[]): string => values[values.length - 1];
  const oneOrList = <T>(values: T[]): T | T[] => (values.length > 1 ? values : values[0]);
  const steps = (values: string[]): unknown => oneOrList(values.map(stepFrom));
  const settings: [string, Map<object, string[]>, (values: string[], key: Flags) => unknown][] = [
    ['type', valuesOf('--type', flags.type, true), last],
    ['inputFormat', valuesOf('--input-key-format', flags.inputKeyFormat, true), oneOrList],
    ['referenceFormat', valuesOf('--reference-key-format', flags.referenceKeyFormat, true), oneOrList],
    [
      'compare',
      valuesOf(
        '--compare',
        rules.filter((text) => !isForAll(text)),
        true,
      ),
      (values) => ruleFrom(last(values)),
    ],
    ['match', valuesOf('--match', flags.match), last],
    [
      'minSimilarity',
      valuesOf('--min-similarity', flags.minSimilarity?.filter(namesKey)),
      (values) => shareFrom(last(values)),
    ],
    ['boundary', valuesOf('--boundary', flags.boundary), last],
    ['split', valuesOf('--split', flags.split), last],
    ['inputTransform', valuesOf('--input-transform', flags.inputTransform), steps],
    ['referenceTransform', valuesOf('--reference-transform', flags.referenceTransform), steps],
    ['input', valuesOf('--input-join', flags.inputJoin), (values, key) => [key.input, ...values]],
    ['reference', valuesOf('--reference-join', flags.referenceJoin), (values, key) => [key.reference, ...values]],
  ];
  for (const [option, byKey, parse] of settings) {
    for (const [key, values] of byKey) Object.assign(key, { [option]: parse(values, key) });
  }
  return { on, range, compare: rules.filter(isForAll).map(ruleFrom).at(-1) };
}

function columnsFrom(flags: Flags): AddOptions[] | undefined {
  const columns: AddOptions[] = [
    ...((flags.add ?? []) as string[]).map(assignment).map(({ name, value }) => ({ column: value, as: name })),
    ...((flags.replace ?? []) as string[])
      .map(assignment)
      .map(({ name, value }) => ({ column: value, replace: name ?? value })),
    ...(flags.count ? [{ aggregate: 'count' as const, as: flags.count }] : []),
  ];
  function columnFor(flag: string, name: string): AddOptions {
    const found = columns.find(({ column, as, replace }) => (as ?? replace ?? column) === name);
    if (!found) throw invalidJob(`${flag} names ${quote(name)}, which no --add or --replace does.`);
    return found;
  }
  for (const [name, value] of named('--default', flags.default)) columnFor('--default', name).default = value;
  for (const [name, aggregate] of named('--aggregate', flags.aggregate))
    Object.assign(columnFor('--aggregate', name), { aggregate });
  for (const [name, text] of named('--separator', flags.separator)) columnFor('--separator', name).separator = text;
  /** An error knows a column by its name in the reference, which several added columns may share. */
  function columnsReading(flag: string, name: string): AddOptions[] {
    const found = columns.filter(({ column, aggregate }) => column === name && readsValues(aggregate));
    return found.length > 0 ? found : [columnFor(flag, name)];
  }
  for (const [name, type] of named('--add-type', flags.addType)) {
    for (const added of columnsReading('--add-type', name)) Object.assign(added, { type });
  }
  for (const [name, format] of named('--add-format', flags.addFormat)) {
    for (const added of columnsReading('--add-format', name)) {
      added.referenceFormat = added.referenceFormat ? [added.referenceFormat, format].flat() : format;
    }
  }
  for (const name of flags.distinct ?? []) columnFor('--distinct', name).distinct = true;
  const onTruncate = flags.onTruncate ?? (flags.errorOutput && 'error-output');
  for (const [name, length] of named('--max-length', flags.maxLength)) {
    Object.assign(columnFor('--max-length', name), { maxLength: Number(length), onTruncate });
  }
  return columns.length > 0 || flags.addNothing ? columns : undefined;
}

export function lookupFrom(reference: string, flags: Flags): LookupOptions {
  const { cache: mode, sizeMb: sizeMB, missPercent, ttlSeconds, batchSize, maxReads } = flags;
  const tuning = withoutGaps({ sizeMB, missPercent, ttlSeconds, batchSize, maxReads });
  const implied = flags.noMatchOutput ? 'no-match-output' : flags.errorOutput && 'error-output';
  return withoutGaps({
    reference: referenceFrom(reference, flags),
    ...keysFrom(flags),
    fuzzy: fuzzyFrom(flags),
    add: columnsFrom(flags),
    cache: Object.keys(tuning).length > 0 ? { mode, ...tuning } : mode,
    noMatch: flags.onNoMatch ?? implied,
    matchedColumn: flags.matchedColumn,
    matchedByColumn: flags.matchedByColumn,
    duplicates: flags.duplicates,
    nullKeys: flags.nullKeys,
    keyCounts: flags.keyCounts,
    unused: flags.unused,
  });
}

export function jobFrom(input: string, reference: string, flags: Flags): Job {
  return withoutGaps({
    params: flags.param && paramsFrom(flags),
    input: fileFrom(input, 'input', flags),
    lookups: [lookupFrom(reference, flags)],
    output: {
      match: flags.output ?? STANDARD_STREAM,
      noMatch: flags.noMatchOutput,
      error: flags.errorOutput,
      columns: (flags.outputColumns as string[] | undefined)
        ?.map(assignment)
        .map(({ name, value }) => (name ? { column: value, as: name } : value)),
      omit: flags.outputOmit,
      format: flags.outputFormat,
      delimiter: flags.outputDelimiter,
      decimal: flags.outputDecimal,
      header: flags.header === false ? false : undefined,
      bom: flags.bom,
      escapeFormulas: flags.escapeFormulas,
    },
    onBadRow: flags.onBadRow ?? (flags.errorOutput && 'error-output'),
  });
}
