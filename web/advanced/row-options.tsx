import type { JSX } from 'preact';
import { lookupName } from '../library.ts';
import { current, job, lookup, patchJob, patchLookup } from '../state/job.ts';
import { controlOf, labelFor } from '../ui/controls.ts';
import { Check, Select, TextField } from '../ui/fields.tsx';

export function RowOptions(): JSX.Element {
  const { name, nullKeys, matchedColumn, matchedByColumn, keyCounts, unused, reference } = lookup.value;
  const shownName = lookupName(lookup.value, current.value);
  const unusedName = job.value.lookups.length > 1 ? `${shownName}-unused.csv` : 'unused.csv';
  return (
    <div class="fields">
      <Select
        {...controlOf('onBadRow')}
        value={job.value.onBadRow === 'error-output' ? 'error-output' : undefined}
        onChange={(onBadRow) => patchJob({ onBadRow })}
      />
      <Select {...controlOf('nullKeys')} value={nullKeys} onChange={(chosen) => patchLookup({ nullKeys: chosen })} />
      <TextField
        label={labelFor('matchedColumn')}
        placeholder="None"
        value={matchedColumn}
        onChange={(column) => patchLookup({ matchedColumn: column })}
      />
      <TextField
        label={labelFor('matchedByColumn')}
        placeholder="None"
        value={matchedByColumn}
        onChange={(column) => patchLookup({ matchedByColumn: column })}
      />
      <TextField
        label="Name of this lookup"
        placeholder={shownName}
        value={name}
        onChange={(typed) => patchLookup({ name: typed })}
      />
      <Check
        label={labelFor('unused')}
        checked={!!unused}
        disabled={!unused && !!reference.cacheFile}
        onChange={(lists) => patchLookup({ unused: lists ? unusedName : undefined })}
      />
      <Check
        label={labelFor('keyCounts')}
        checked={!!keyCounts}
        onChange={(counts) => patchLookup({ keyCounts: counts ? `${shownName}-key-counts.csv` : undefined })}
      />
    </div>
  );
}
