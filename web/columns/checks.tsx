// What a run would say, before the run. The description knows what the heads of the files tell. For what the
// references' rows tell, such as repeated keys, the engine runs the job on no rows.
import type { JSX } from 'preact';
import type { Job, LookupOptions, Report, RowmatchError } from 'rowmatch';
import { createLookup } from '../engine/engine.ts';
import { bindFiles } from '../job/bind-files.ts';
import { columnChoiceOf } from '../job/output-columns.ts';
import { ruleOf } from '../job/rules.ts';
import { cacheOptions, mapLevels } from '../library.ts';
import { description } from '../state/description.ts';
import { current, files, job } from '../state/job.ts';
import { obstacle } from '../state/obstacle.ts';
import { isQuickToStudy } from '../state/study.ts';
import { inputTable } from '../state/tables.ts';
import { Cures } from '../ui/cures.tsx';
import { Notice } from '../ui/notice.tsx';
import { useTask } from '../ui/use-task.ts';

/** Those about reading a file stand beside the file. */
const SHOWN: Report['warnings'][number]['code'][] = [
  'duplicate_keys',
  'overlapping_ranges',
  'renamed_column',
  'suffix_without_boundary',
  'text_range',
];

/** Only the full cache reads every key. It is given the rule that the chosen mode would use. */
const inFullCache = (lookup: LookupOptions): LookupOptions =>
  mapLevels(lookup, () => ({ cache: undefined, onlyKeys: undefined }));

/** A run looks for an opened job's keys on other lines and sheets than the one on show, and within JSON's objects. */
const mayBeFoundByRun = ({ code }: RowmatchError): boolean => code === 'unknown_column';

async function check(checked: Job, columns: string[], signal: AbortSignal): Promise<Report['warnings']> {
  const { refusal, warnings: foreseen } = description.value;
  if (refusal && !mayBeFoundByRun(refusal)) throw refusal;
  const isQuick = isQuickToStudy({ job: { ...checked, input: {} }, files: files.value, name: '' });
  if (!isQuick || checked.lookups.some(({ keyQuery }) => keyQuery)) return foreseen;
  const lookups = checked.lookups.map((lookup): LookupOptions => {
    const isFull = cacheOptions(lookup).mode === 'full';
    const compare = isFull ? lookup.compare : ruleOf(lookup);
    return inFullCache({ ...lookup, compare, keyCounts: undefined, unused: undefined });
  });
  const bound = await bindFiles({ ...checked, lookups }, files.value);
  const loaded = await createLookup(bound.lookups, { signal });
  try {
    const output = {
      ...checked.output,
      match: new WritableStream(),
      noMatch: new WritableStream(),
      error: new WritableStream(),
    };
    const { warnings } = await loaded.run({ data: '', columns }, { output, signal });
    return warnings.filter(({ code }) => SHOWN.includes(code));
  } catch (error) {
    if (mayBeFoundByRun(error as RowmatchError)) return [];
    throw error;
  } finally {
    await loaded.close();
  }
}

export function Checks(): JSX.Element {
  const { input, lookups, params } = job.value;
  const checked = { input, lookups, params, output: columnChoiceOf(job.value) };
  const columns = obstacle.value ? undefined : inputTable.value?.columns;
  const {
    value: warnings = [],
    error,
    isBusy,
  } = useTask(
    async (signal) => (columns ? check(checked, columns, signal) : []),
    [JSON.stringify(checked), columns, files.value, current.value],
  );
  return (
    <div class="checks" aria-busy={isBusy}>
      {error && (
        <Notice tone="warning" lead="The run would stop." text={error.message} cures={(error as RowmatchError).cures}>
          <Cures error={error} />
        </Notice>
      )}
      {warnings.map((warning) => (
        <Notice key={warning.message} tone="warning" text={warning.message} cures={warning.cures}>
          <Cures error={warning} />
        </Notice>
      ))}
    </div>
  );
}
