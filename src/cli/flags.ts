// The flags that commands share, in the groups that --help shows, and the options of a job that they stand for.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Advice, type Cure, reword } from '../base/advice.ts';
import type { Warning } from '../base/report.ts';
import { KEY_TYPES } from '../base/rows.ts';
import { FORMAT_NAMES } from '../job/formats.ts';
import { EMPTY_BOUNDS, OFFSETS } from '../job/schema.ts';
import { MATCHES } from '../kinds/list.ts';

export type Side = 'input' | 'reference';

/** Splits at each `separator` that has no backslash before it. */
export function splitAt(text: string, separator: ',' | '='): string[] {
  return text.split(new RegExp(`(?<!\\\\)${separator}`)).map((part) => part.replaceAll(`\\${separator}`, separator));
}

export const list = (value: string, earlier: string[] = []): string[] => [...earlier, ...splitAt(value, ',')];
/** For values that often hold commas themselves. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function number(value: string): number {
  if (value.trim() === '' || Number.isNaN(Number(value))) throw new InvalidArgumentError('It must be a number.');
  return Number(value);
}

export const choice = (flags: string, description: string, choices: readonly string[]): Option =>
  new Option(flags, description).choices(choices);

const delimiter = (value: string): string => (value === 'tab' || value === '\\t' ? '\t' : value);

export function addKeyFlags(command: Command): Command {
  return command
    .optionsGroup('Keys:')
    .option('--on <input[=reference]>', 'the key column; several make a composite key', list)
    .option('--type <[key=]type>', `compare by value: ${KEY_TYPES.join(', ')}`, list)
    .option(
      '--input-key-format <[key=]format>',
      'how the input writes a typed key, such as dd.MM.yyyy or 0,0; repeat it for several',
      repeated,
    )
    .option('--reference-key-format <[key=]format>', 'the same for the reference', repeated)
    .option('--match <[key=]how>', `how a key matches: ${MATCHES.join(', ')}`, list)
    .option('--boundary <[key=]mark>', 'where a prefix must end or a suffix start, such as / or .', repeated)
    .option('--input-join <[key=]column>', 'another input column to join to a key, after a space', list)
    .option('--reference-join <[key=]column>', 'the same for the reference', list)
    .option(
      '--input-transform <[key=]step>',
      'after:TEXT, before:TEXT, first:N, last:N, keep:digits or pattern:REGEX; repeat it for several',
      repeated,
    )
    .option('--reference-transform <[key=]step>', 'the same for the reference', repeated)
    .option('--split <[key=]text>', 'what separates several keys in one input cell', repeated)
    .addOption(choice('--null-keys <choice>', 'whether an empty key finds an empty key', ['match', 'never']))
    .addOption(
      choice('--duplicates <choice>', 'which reference row wins, or all for a row for each (default: first)', [
        'first',
        'last',
        'fail',
        'all',
      ]),
    )
    .option(
      '--range <input=from..to>',
      'also needs from <= input <= to; with one bound, as in from.., the nearest wins',
    )
    .option('--to-exclusive', 'the range does not include its upper bound')
    .addOption(choice('--empty-bound <choice>', 'for reference rows with no bound at all', EMPTY_BOUNDS))
    .addOption(
      choice('--offsets <choice>', 'where only some times have one: ignore them, or take none for UTC', OFFSETS),
    );
}

export function addRuleFlag(command: Command): Command {
  return command.option(
    '--compare <[key=]rule>',
    'strict, ci, ci_ai, loose, database, a SQL Server collation, or switches such as ignoreCase+trim=both ' +
      '(default: strict; ci outside the full cache)',
    repeated,
  );
}

export function addReadingFlags(command: Command, side: Side): Command {
  return command
    .optionsGroup(`Reading the ${side}:`)
    .option(`--${side}-files <path>`, 'another file or glob, read after the first; repeat it for several', repeated)
    .option(`--${side}-file-column <name>`, "add a column with each row's file name")
    .addOption(choice(`--${side}-format <format>`, 'default: by its extension', FORMAT_NAMES))
    .option(`--${side}-delimiter <character>`, 'one character, or tab (default: from the header)', delimiter)
    .addOption(choice(`--${side}-quote <quote>`, 'none makes quotes plain text', ['"', 'none']))
    .option(`--${side}-encoding <name>`, 'such as windows-1252 or utf-16le (default: utf-8)')
    .option(`--${side}-columns <names>`, 'the names, for a file with no header', list)
    .option(`--${side}-skip-lines <count>`, 'lines above the header (default: found by the layout)', number)
    .option(`--${side}-skip-last-lines <count>`, 'lines of a footer to leave out', number)
    .option(`--${side}-null-text <text>`, 'what NULL looks like (default: an empty cell)', repeated)
    .option(`--${side}-sheet <sheet>`, 'the name of a sheet in a workbook, or its number')
    .option(`--${side}-gzip`, 'it is compressed (default: if its name ends in .gz)');
}

export function addReferenceFlags(command: Command): Command {
  return addReadingFlags(command, 'reference')
    .option('--reference-table <name>', 'the table, where the reference is a database')
    .option('--reference-sql <query>', 'a SELECT or a .sql file; a file reference is the table "reference" in it')
    .option('--timeout-seconds <seconds>', 'the limit for a query to PostgreSQL or ODBC, or a read of a URL', number);
}

function addParamFlag(command: Command): Command {
  return command.option('--param <name=value>', 'a value for a parameter of the job or its SQL', repeated);
}

export const addWorkersFlag = (command: Command): Command =>
  command.option(
    '--workers <count>',
    'the most threads to use, or auto',
    (value) => (value === 'auto' ? value : number(value)),
    'auto',
  );

export function addReportFlags(command: Command): Command {
  return addParamFlag(command.optionsGroup('General:'))
    .option('--report <file>', 'write the report, or the error, as JSON')
    .option('-q, --quiet', 'print only warnings and errors');
}

export function addLookupFlags(command: Command): Command {
  addRuleFlag(addKeyFlags(command))
    .optionsGroup('With --match fuzzy:')
    .option('--min-confidence <share>', 'a less likely match is a miss (default: 0.5)', number)
    .option('--min-similarity <[key=]share>', 'a less similar match is a miss (default: 0)', list)
    .option('--max-matches <count>', 'a row for each of the best matches, up to 100 (default: 1)', number)
    .option('--decisions <file>', "settled pairs: the input's key columns, then the reference's")
    .optionsGroup('Columns:')
    .option('--add <[name=]column>', 'a reference column to add (default: all but the keys)', list)
    .option('--add-nothing', 'only sort the rows into matches and misses')
    .option('--replace <input[=column]>', 'overwrite an input column with a reference column', list)
    .option('--aggregate <name=how>', 'make an added column the sum, min, max or list of all the matches', list)
    .option('--add-type <name=type>', 'the type of the values of a sum, min or max (default: what they show)', list)
    .option('--add-format <name=format>', 'how they are written, such as 0.000,0; repeat it for several', repeated)
    .option('--count <name>', 'add the number of matches')
    .option('--separator <name=text>', 'what stands between the values of a list (default: "; ")', repeated)
    .option('--distinct <name>', 'each value of a list once', list)
    .option('--default <name=value>', 'what an added column holds on a kept miss', repeated)
    .option('--max-length <name=length>', 'the most characters in an added column', list)
    .addOption(
      choice('--on-truncate <choice>', 'for longer values (default: fail)', ['fail', 'ignore', 'error-output']),
    )
    .option('--matched-column <name>', 'add a column that says true or false')
    .option('--matched-by-column <name>', 'add a column that names the lookup or fallback that found the row')
    .option('--output-columns <[name=]column>', 'the columns of the match output, in order', list)
    .option('--output-omit <column>', 'a column to leave out of the match output', list)
    .optionsGroup('Outputs:')
    .option('-o, --output <file>', 'the match output (default: standard output)')
    .addOption(
      choice('--on-no-match <choice>', 'for rows that find nothing (default: fail)', [
        'fail',
        'ignore',
        'no-match-output',
        'error-output',
        'drop',
      ]),
    )
    // Commander would read this flag as the negation of --match-output.
    .addOption(Object.assign(new Option('--no-match-output <file>', 'write the misses here'), { negate: false }))
    .option('--error-output <file>', 'write bad rows and long values here, and misses unless a flag says otherwise')
    .addOption(
      choice('--on-bad-row <choice>', 'for surplus fields and keys that do not parse', ['fail', 'error-output']),
    )
    .option('--unused <file>', 'write the reference rows that no input row matched')
    .option('--key-counts <file>', 'write how often each key was asked for')
    .addOption(choice('--output-format <format>', 'default: by its extension', FORMAT_NAMES))
    .option('--output-delimiter <character>', "default: tab for a .tsv, or else the input's", delimiter)
    .addOption(choice('--output-decimal <mark>', 'for typed numbers', ['.', ',']))
    .option('--no-header', 'write no header')
    .option('--bom', 'start with a byte order mark, for Excel (default: as the input)')
    .option('--no-bom', 'write none')
    .option('--escape-formulas', "put ' before cells that a spreadsheet would run (default: with --bom)")
    .option('--no-escape-formulas', 'leave them as they are')
    .optionsGroup('Cache:')
    .addOption(
      choice('--cache <mode>', 'hold all of the reference, part or none (default: full)', ['full', 'partial', 'none']),
    )
    .option('--size-mb <megabytes>', 'default: 2048 for full, 25 for partial', number)
    .option('--miss-percent <percent>', 'the share of a partial cache that remembers misses', number)
    .option('--ttl-seconds <seconds>', 'how long a partial cache trusts an answer', number)
    .option('--batch-size <rows>', 'the most rows behind one query (default: 65536)', number)
    .option('--max-reads <count>', 'the most reads of a paged cache file', number);
  return addReferenceFlags(addReadingFlags(command, 'input'));
}

const READING_OPTIONS = [
  'files',
  'fileColumn',
  'format',
  'delimiter',
  'quote',
  'encoding',
  'columns',
  'skipLines',
  'skipLastLines',
  'nullText',
  'sheet',
  'gzip',
];
const SAME_NAME = [
  'on',
  'add',
  'replace',
  'type',
  'compare',
  'cache',
  'match',
  'minConfidence',
  'minSimilarity',
  'maxMatches',
  'decisions',
  'split',
  'inputTransform',
  'referenceTransform',
  'duplicates',
  'nullKeys',
  'maxLength',
  'onTruncate',
  'onBadRow',
  'range',
  'toExclusive',
  'emptyBound',
  'offsets',
  'boundary',
  'keyCounts',
  'unused',
  'rules',
  'timeoutSeconds',
  'maxReads',
];
const RENAMED = new Map([
  ['noMatch', '--on-no-match'],
  ['sizeMB', '--size-mb'],
  ['inputFormat', '--input-key-format'],
  ['referenceFormat', '--reference-key-format'],
  ['add.type', '--add-type'],
  ['add.referenceFormat', '--add-format'],
  ['table', '--reference-table'],
  ['sql', '--reference-sql'],
  ['output.match', '--output'],
  ['output.noMatch', '--no-match-output'],
  ['output.columns', '--output-columns'],
  ['output.omit', '--output-omit'],
  ['output.error', '--error-output'],
]);

const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function flagOf(option: string, side?: Side): string | undefined {
  if (READING_OPTIONS.includes(option)) return side && `--${side}-${kebab(option)}`;
  return SAME_NAME.includes(option) ? `--${kebab(option)}` : RENAMED.get(option);
}

function argumentOf(value: unknown): string {
  if (value === null) return 'none';
  if (value === '\t') return 'tab';
  if (typeof value !== 'object') return String(value);
  return Object.entries(value)
    .map(([name, setting]) => (setting === true ? name : `${name}=${setting}`))
    .join('+');
}

/** So that the advice can be pasted into a POSIX shell. */
function forShell(word: string): string {
  return /^[\p{L}\p{N}_.,:/=+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Naming an output's file is what sends rows to it. */
const OUTPUT_CHOICES: unknown[] = ['no-match-output', 'error-output'];

/** The flag, and its argument if the cure has one. */
function wordsOf({ option, current, value = current }: Cure, side?: Side, column = 'NAME'): (string | undefined)[] {
  if (Array.isArray(value) && /Format$/.test(option)) {
    return value.flatMap((each) => wordsOf({ option, value: each, at: [0, 0] }, side, column));
  }
  if (option.startsWith('add.') && value) return [flagOf(option), `${column}=${value}`];
  if (option === 'paged') return ['--paged'];
  if (OUTPUT_CHOICES.includes(value)) return [`--${value}`, 'FILE'];
  return value === undefined ? [flagOf(option, side)] : [flagOf(option, side), argumentOf(value)];
}

/** An error, a warning or a hint. */
export type Notice = Pick<Warning, 'message' | 'cures' | 'source' | 'lookup'> & { column?: string };

/** `accepted` lists the flags of the command, since advice must not name one that it would refuse. */
export function withFlagNames(notice: Notice, accepted: string[]): Advice {
  // A lookup's other files, such as its decisions, have no flags for how they are read.
  const source = notice.source ?? (notice.lookup ? undefined : 'input');
  const side = accepted.includes('--input-format') ? source : 'reference';
  return reword(notice, ({ cures }) => {
    const flags = cures.map((cure) => wordsOf(cure, side, notice.column));
    if (!flags.every(([flag]) => flag && accepted.includes(flag))) return undefined;
    return flags.flatMap((words) => words.map((word = '') => forShell(word))).join(' ');
  });
}
