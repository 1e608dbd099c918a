// What the page calls the options of a job and their values: on their controls, and in advice that names them.
import type { Cure, Job, LookupOptions } from 'rowmatch';
import type { Added, Key, Range } from '../job/options.ts';
import { FORMAT_LABELS } from '../job/outputs.ts';
import { KINDS, MATCHES } from '../library.ts';

interface Control<Value> {
  label: string;
  /** The empty choice leaves the option out. */
  choices: [NonNullable<Value> | '', string][];
}

export const NO_MATCH: Control<LookupOptions['noMatch']> = {
  label: 'Rows that find nothing',
  choices: [
    ['ignore', 'Keep, with empty values'],
    ['no-match-output', 'Send to the no-match output'],
    ['error-output', 'Send to the error output'],
    ['drop', 'Drop'],
    ['fail', 'Stop the run'],
  ],
};

export const DUPLICATES: Control<LookupOptions['duplicates']> = {
  label: 'Repeated reference keys',
  choices: [
    ['first', 'Use the first row'],
    ['last', 'Use the last row'],
    ['all', 'Write a row for each'],
    ['fail', 'Stop the run'],
  ],
};

export const ON_BAD_ROW: Control<Job['onBadRow']> = {
  label: 'Malformed input rows',
  choices: [
    ['', 'Stop the run'],
    ['error-output', 'Send to the error output'],
  ],
};

export const NULL_KEYS: Control<LookupOptions['nullKeys']> = {
  label: 'An empty key',
  choices: [
    ['', 'Matches only if strict'],
    ['match', 'Finds an empty key'],
    ['never', 'Never matches'],
  ],
};

export const ON_TRUNCATE: Control<Added['onTruncate']> = {
  label: 'Long values',
  choices: [
    ['', 'Stop the run'],
    ['ignore', 'Cut it'],
    ['error-output', 'Send to the error output'],
  ],
};

export const ENCODING: Control<string> = {
  label: 'Encoding',
  choices: [
    ['', 'UTF-8'],
    ['windows-1252', 'Windows-1252'],
    ['utf-16le', 'UTF-16'],
    ['utf-16be', 'UTF-16, big-endian'],
    ['windows-1250', 'Windows-1250'],
    ['windows-1251', 'Windows-1251'],
    ['shift_jis', 'Shift JIS'],
    ['gb18030', 'GB 18030'],
    ['euc-kr', 'EUC-KR'],
  ],
};

export const MATCH: Control<Key['match']> = {
  label: 'The input finds',
  choices: MATCHES.map((match) => [match, KINDS[match].label]),
};

export const AGGREGATE: Control<Added['aggregate']> = {
  label: 'Several matches',
  choices: [
    ['', 'That of one match'],
    ['sum', 'Their sum'],
    ['min', 'The least'],
    ['max', 'The greatest'],
    ['list', 'A list of all'],
  ],
};

export const TYPE: Control<Key['type']> = {
  label: 'Type',
  choices: [
    ['', 'As it is'],
    ['text', 'As text'],
    ['integer', 'As an integer'],
    ['decimal', 'As a decimal'],
    ['date', 'As a date'],
    ['timestamp', 'As a timestamp'],
    ['time', 'As a time of day'],
    ['boolean', 'As true or false'],
    ['uuid', 'As a UUID'],
    ['ip', 'As an IP address'],
  ],
};

export const EMPTY_BOUND: Control<Range['emptyBound']> = {
  label: 'Rows with no bound',
  choices: [
    ['', 'Open only at the end of a table'],
    ['open', 'Always open'],
    ['skip', 'Leave them out'],
  ],
};

export const OFFSETS: Control<Range['offsets']> = {
  label: 'Offsets from UTC',
  choices: [
    ['', 'On all times or on none'],
    ['ignore', 'Compare the clock times'],
    ['utc', 'A time with none is UTC'],
  ],
};

export const lookupLabel = ({ name }: LookupOptions, at: number): string => name ?? `Lookup ${at + 1}`;

export const CACHE_LABELS = { full: 'Full', partial: 'Partial', none: 'None' };

export const LABELS = {
  add: 'Add to each row',
  'add.referenceFormat': 'Format',
  boundary: 'Only at this mark',
  cache: 'Cache',
  columns: 'Names, if there is no header',
  compare: 'Rule',
  default: 'Default',
  delimiter: 'Delimiter',
  fallback: 'Fallback',
  fileColumn: 'Column for the name of the file',
  format: 'Format',
  inputFormat: 'Format in the input',
  inputTransform: 'Steps in the input',
  keyCounts: 'Count the uses of each key',
  maxLength: 'Most characters',
  nullText: 'Text that means NULL',
  on: 'Match on',
  'output.columns': 'Columns of the output',
  'output.omit': 'Columns of the output',
  unused: 'List the unused reference rows',
  quote: 'Quotes are plain text',
  range: 'Range',
  referenceFormat: 'Format in the reference',
  referenceTransform: 'Steps in the reference',
  replace: 'Replaces',
  sheet: 'Sheet',
  sizeMB: 'Most memory, in MB',
  skipLastLines: 'Lines to leave out at the end',
  skipLines: 'Lines above the header',
  split: 'Split at',
  sql: 'SQL',
  toExclusive: 'The upper bound is outside the range',
};

const CONTROLS: Record<string, { label: string; choices?: [string, string][] } | undefined> = {
  ...Object.fromEntries(Object.entries(LABELS).map(([option, label]) => [option, { label }])),
  cache: { label: LABELS.cache, choices: Object.entries(CACHE_LABELS) },
  aggregate: AGGREGATE,
  duplicates: DUPLICATES,
  match: MATCH,
  type: TYPE,
  'add.type': TYPE,
  emptyBound: EMPTY_BOUND,
  offsets: OFFSETS,
  encoding: ENCODING,
  format: { label: LABELS.format, choices: Object.entries(FORMAT_LABELS) },
  noMatch: NO_MATCH,
  nullKeys: NULL_KEYS,
  onBadRow: ON_BAD_ROW,
  onTruncate: ON_TRUNCATE,
};

export function choiceLabel(option: string, value: unknown): string {
  return CONTROLS[option]?.choices?.find(([choice]) => choice === value)?.[1] ?? String(value);
}

/** Such as "Encoding: UTF-16". Undefined where the page has no one control for it. */
export function controlFor({ option, current, value = current }: Cure): string | undefined {
  const label = CONTROLS[option]?.label;
  if (value === undefined || value === null || value === true) return label;
  return label && (typeof value !== 'object' || Array.isArray(value))
    ? `${label}: ${choiceLabel(option, value)}`
    : undefined;
}
