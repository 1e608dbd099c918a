import type { JSX } from 'preact';
import { nameOfLookup } from '../job/options.ts';
import { current, job, lookup, patchJob, patchLookup } from '../state/job.ts';
import { Check, Select, TextField } from '../ui/fields.tsx';

export function RowOptions(): JSX.Element {
  const { name, nullKeys, matchedColumn, keyCounts } = lookup.value;
  const shownName = nameOfLookup(lookup.value, current.value);
  return (
    <div class="fields">
      <Select
        label="Malformed input rows"
        choices={[
          ['', 'Stop the run'],
          ['error-output', 'Send to the error output'],
        ]}
        value={job.value.onBadRow === 'error-output' ? 'error-output' : undefined}
        onChange={(onBadRow) => patchJob({ onBadRow })}
      />
      <Select
        label="An empty key"
        choices={[
          ['', 'Matches only if strict'],
          ['match', 'Finds an empty key'],
          ['never', 'Never matches'],
        ]}
        value={nullKeys}
        onChange={(chosen) => patchLookup({ nullKeys: chosen })}
      />
      <TextField
        label="Column that says if it matched"
        placeholder="None"
        value={matchedColumn}
        onChange={(column) => patchLookup({ matchedColumn: column })}
      />
      <TextField
        label="Name of this lookup"
        placeholder={shownName}
        value={name}
        onChange={(typed) => patchLookup({ name: typed })}
      />
      <Check
        label="Count the uses of each key"
        checked={!!keyCounts}
        onChange={(counts) => patchLookup({ keyCounts: counts ? `${shownName}-key-counts.csv` : undefined })}
      />
    </div>
  );
}
