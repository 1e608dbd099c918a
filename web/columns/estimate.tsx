// The match rate of the input's first rows against the whole reference, before any run.
import type { JSX } from 'preact';
import type { Comparison, Rule } from 'rowmatch';
import { compareRules } from '../engine/engine.ts';
import { bindFiles } from '../job/bind-files.ts';
import { rule } from '../state/rule.ts';
import { isQuickToStudy, type Study, study } from '../state/study.ts';
import { inputTable, SAMPLE_ROWS, type Table } from '../state/tables.ts';
import { counted, percent } from '../ui/numbers.ts';
import { useTask } from '../ui/use-task.ts';

async function estimate(
  { job, files, name }: Study,
  input: Table,
  chosen: Rule,
  signal: AbortSignal,
): Promise<Comparison> {
  const { lookups } = await bindFiles(job, files);
  const sample = { data: input.rows, columns: input.columns, nullText: job.input.nullText };
  return compareRules(sample, lookups, { rules: [chosen], lookup: name, limit: 0, onBadRow: 'error-output', signal });
}

export function Estimate(): JSX.Element | null {
  const [studied, input] = [study.value, inputTable.value];
  const isQuick = isQuickToStudy({ ...studied, job: { ...studied.job, input: {} } });
  const { value, isBusy } = useTask(
    async (signal) => (input?.rows.length && isQuick ? estimate(studied, input, rule.value, signal) : undefined),
    [studied, input, JSON.stringify(rule.value)],
  );
  // Compare and Results report what went wrong.
  if (!value) return null;
  const [{ matched }] = value.rules;
  const isWhole = input?.rows.length !== SAMPLE_ROWS && !input?.badRow;
  return (
    <p class="estimate" aria-busy={isBusy}>
      <meter aria-label="Estimated match rate" value={matched} max={value.rows} />
      <span>
        <strong>
          {isWhole ? '' : 'About '}
          {percent(matched, value.rows)} will match
        </strong>{' '}
        <span class="quiet">
          {isWhole ? `${matched} of` : 'judging by the first'} {counted(value.rows, 'row')}
        </span>
      </span>
    </p>
  );
}
