// One click for each error that an option cures.
import type { JSX } from 'preact';
import type { RowmatchError } from 'rowmatch';
import { nameOfLookup } from '../job/options.ts';
import { fileOptionsOf, type Side, setFileOptions } from '../state/choose-files.ts';
import { current, job, patchJob, patchLookup } from '../state/job.ts';

function curesFor({ code, lookup }: Partial<RowmatchError>, side: Side | undefined): [string, () => void][] {
  /** The error may be about another lookup than the one on show. */
  const inItsLookup = (cure: () => void) => (): void => {
    const at = job.value.lookups.findIndex((each, place) => nameOfLookup(each, place) === lookup);
    if (at >= 0) current.value = at;
    cure();
  };
  const reading = (options: object): (() => void) =>
    inItsLookup(() => side && setFileOptions(side, { ...fileOptionsOf(side), ...options }));

  if (code === 'invalid_encoding') {
    return [
      ['Read as Windows-1252', reading({ encoding: 'windows-1252' })],
      ['Read as UTF-16', reading({ encoding: 'utf-16le' })],
    ];
  }
  if (code === 'unclosed_quote') return [['Treat quotes as plain text', reading({ quote: null })]];

  if ((code === 'field_count' || code === 'invalid_key') && side === 'input') {
    return [['Send such rows to the error output', () => patchJob({ onBadRow: 'error-output' })]];
  }
  if (code === 'no_match')
    return [['Keep rows that find nothing', inItsLookup(() => patchLookup({ noMatch: 'ignore' }))]];
  if (code === 'duplicate_key')
    return [['Use the first of each', inItsLookup(() => patchLookup({ duplicates: undefined }))]];
  return [];
}

interface Props {
  error: Partial<RowmatchError> | Error;
  side?: Side;
  /** Called after the cure, to run again. */
  onCured?(): void;
}

export function Cures({ error, side = (error as RowmatchError).source, onCured }: Props): JSX.Element {
  const buttons = curesFor(error as RowmatchError, side).map(([label, cure]) => (
    <button
      key={label}
      type="button"
      onClick={() => {
        cure();
        onCured?.();
      }}
    >
      {label}
    </button>
  ));
  return <>{buttons}</>;
}
