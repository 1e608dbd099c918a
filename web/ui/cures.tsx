// One click for each error that an option cures.
import type { JSX } from 'preact';
import type { Cure, Report, RowmatchError } from 'rowmatch';
import { placeOfFile, withOwnReading } from '../job/listed-files.ts';
import type { Added } from '../job/options.ts';
import { outputInFormat } from '../job/outputs.ts';
import { mainFileOf } from '../job/paths.ts';
import { lookupName } from '../library.ts';
import { fileOptionsOf, type Side, setFileOptions } from '../state/choose-files.ts';
import { current, job, lookup, patchJob, patchLookup, patchOutput } from '../state/job.ts';
import { choiceLabel } from './controls.ts';

type Setting = Omit<Cure, 'at'>;
type Button = [label: string, apply: () => void];

/** For advice that names the option, and leaves the value to the user. */
const USUAL_ENCODINGS = ['windows-1252', 'utf-16le'];

const SET_ASIDE: Button = ['Send such rows to the error output', () => patchJob({ onBadRow: 'error-output' })];
const WRITE_JSON_LINES: Button = ['Write JSON Lines', () => patchOutput(outputInFormat(job.value, 'jsonl', false))];

/** Cures that set one option of the lookup, by the option and its value. */
const LOOKUP_CURES: Record<string, string | undefined> = {
  'noMatch ignore': 'Keep rows that find nothing',
  'noMatch no-match-output': 'Send them to the no-match output',
  'noMatch drop': 'Drop them',
  'duplicates first': 'Use the first of each',
  'duplicates last': 'Use the last of each',
  'duplicates all': 'Write a row for each',
  'nullKeys never': 'Never match an empty key',
  'cache full': 'Use the full cache',
};

const placeOfLookup = (name: string | undefined): number =>
  job.value.lookups.findIndex((each, index) => lookupName(each, index) === name);

/** The other files of a list may be in another encoding, so only the one that failed is read anew. */
function encodingButtons(
  value: Setting['value'],
  side: Side,
  { file, lookup: name }: Partial<RowmatchError>,
): Button[] {
  const failed = job.value.lookups[placeOfLookup(name)] ?? lookup.value;
  const options = side === 'input' ? job.value.input : mainFileOf(failed.reference);
  const at = placeOfFile(options, file);
  if (options.files && at < 0) return [];
  return (value === undefined ? USUAL_ENCODINGS : [`${value}`]).map((encoding): Button => {
    const isUtf8 = encoding === 'utf-8';
    const label = isUtf8 ? 'UTF-8' : choiceLabel('encoding', encoding);
    if (options.files)
      return [`Read ${file} as ${label}`, () => setFileOptions(side, withOwnReading(options, at, { encoding }))];
    return [`Read as ${label}`, () => setFileOptions(side, { ...options, encoding: isUtf8 ? undefined : encoding })];
  });
}

function readingButtons({ option, value }: Setting, side: Side, error: Partial<RowmatchError>): Button[] {
  const reading = (options: object) => () => setFileOptions(side, { ...fileOptionsOf(side), ...options });
  if (option === 'encoding') return encodingButtons(value, side, error);
  if (option === 'skipLines' && error.code === 'ambiguous_header' && typeof value === 'number')
    return [[`Line ${value + 1} is the header`, reading({ skipLines: value })]];
  if (option === 'format' && value) return [[`Read as ${choiceLabel(option, value)}`, reading({ format: value })]];
  if (option === 'gzip') return [['Read as gzip', reading({ gzip: true })]];
  return option === 'quote' ? [['Treat quotes as plain text', reading({ quote: null })]] : [];
}

function onLongValues(onTruncate: Added['onTruncate']): void {
  const limited = (added: Added | string): Added | string =>
    typeof added === 'object' && added.maxLength !== undefined ? { ...added, onTruncate } : added;
  patchLookup({ add: lookup.value.add?.map(limited) });
}

function excludeUpperBound(): void {
  const { range } = lookup.value;
  patchLookup({ range: range && { ...range, toExclusive: true } });
}

function buttonsFor({ option, value }: Setting, code: string | undefined): Button[] {
  const label = LOOKUP_CURES[`${option} ${value}`];
  if (label) return [[label, () => patchLookup({ [option]: value })]];
  if (option === 'onBadRow') return [SET_ASIDE];
  if (option === 'onTruncate' && value === 'ignore') return [['Cut long values', () => onLongValues(value)]];
  if (option === 'onTruncate' && value === 'error-output')
    return [['Send long values to the error output', () => onLongValues(value)]];
  if (option === 'toExclusive' && code !== 'invalid_job') return [['Leave the upper bound out', excludeUpperBound]];
  return option === 'duplicates' && code === 'duplicate_keys' ? buttonsFor({ option, value: 'all' }, code) : [];
}

/** An error may be about another lookup than the one on show. */
function showLookup(name: string | undefined): void {
  const at = placeOfLookup(name);
  if (at >= 0) current.value = at;
}

interface Props {
  error: Partial<RowmatchError> | Error | Report['warnings'][number];
  side?: Side;
  /** Called after the cure, to run again. */
  onCured?(): void;
}

export function Cures({ error, side = (error as RowmatchError).source, onCured }: Props): JSX.Element {
  const { code, line, column, cures = [], lookup: name } = error as Partial<RowmatchError>;
  const offered = cures.flatMap((cure) => [
    ...(side ? readingButtons(cure, side, error as RowmatchError) : []),
    ...buttonsFor(cure, code),
  ]);
  // A preview does not know that its file is the input, whose malformed rows can be set aside.
  if (code === 'field_count' && side === 'input' && !offered.includes(SET_ASIDE)) offered.push(SET_ASIDE);
  // A member that came late has no column, but JSON needs none.
  if (code === 'field_count' && side === 'input' && line && column !== undefined) offered.unshift(WRITE_JSON_LINES);
  const buttons = [...new Map(offered)].map(([label, apply]) => (
    <button
      key={label}
      type="button"
      onClick={({ currentTarget }) => {
        // The button is about to go, and the keyboard's focus would go with it.
        currentTarget.closest('.step')?.querySelector('h2')?.focus({ preventScroll: true });
        showLookup(name);
        apply();
        onCured?.();
      }}
    >
      {label}
    </button>
  ));
  return <>{buttons}</>;
}
