import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Progress } from 'rowmatch';
import type { ViewedOutput } from '../engine/run-for-viewing.ts';
import { pickDestination, saveOutput } from '../engine/save-output.ts';
import type { BoundJob } from '../job/bind-files.ts';
import { FORMAT_LABELS, type Format, formatOfOutput, outputInFormat, pathOfOutput } from '../job/outputs.ts';
import { fileNameOf } from '../job/paths.ts';
import { job, patchOutput } from '../state/job.ts';
import { isOutdated } from '../state/run.ts';
import { Check, Select } from '../ui/fields.tsx';
import { Notice, Problem } from '../ui/notice.tsx';
import { ProgressBar } from '../ui/progress-bar.tsx';
import { useAction } from '../ui/use-task.ts';

const FORMULA_WARNING =
  'Some cells start with =, +, - or @, and a spreadsheet would run them as formulas. "Escape formulas" puts an apostrophe before them.';

/** Saves the rows of the run that is on show, with the output options that the job has now. */
export function Download({ output, ran }: { output: ViewedOutput; ran: BoundJob }): JSX.Element {
  const saving = useAction<string | undefined>();
  const [progress, onProgress] = useState<Progress | undefined>(undefined);
  const toSave = { ...ran, output: job.value.output };
  const format = formatOfOutput(toSave, output.name);
  const fileName = fileNameOf(pathOfOutput(toSave, output.name), ran.params);
  const isZipped = /\.gz$/i.test(fileName);
  const escapes = !!toSave.output?.escapeFormulas;
  const isText = (chosen: Format): boolean => chosen === 'csv' || chosen.startsWith('json');
  const setFormat = (chosen: Format, gzip: boolean): void =>
    patchOutput(outputInFormat(job.value, chosen, gzip && isText(chosen)));

  async function save(signal: AbortSignal): Promise<string | undefined> {
    onProgress(undefined);
    try {
      const picked = await pickDestination(fileName);
      await saveOutput(toSave, { name: output.name, fileName, picked }, { signal, onProgress });
      return picked ? `Saved ${picked.name}.` : `Sent ${fileName} to your downloads.`;
    } catch (error) {
      // The user closed the picker.
      if ((error as Error).name !== 'AbortError') throw error;
    }
  }

  return (
    <>
      {output.hasFormulas && format === 'csv' && !escapes && <Notice tone="warning" text={FORMULA_WARNING} />}
      <div class="row download">
        <button
          type="button"
          class={saving.isBusy || isOutdated.value ? undefined : 'primary'}
          onClick={saving.isBusy ? saving.cancel : () => saving.start(save)}
        >
          {saving.isBusy ? 'Stop saving' : `Download ${FORMAT_LABELS[format]}`}
        </button>
        <Select
          label="Output format"
          isLabelHidden
          choices={Object.entries(FORMAT_LABELS) as [Format, string][]}
          value={format}
          onChange={(chosen = 'csv') => setFormat(chosen, isZipped)}
        />
        {isText(format) && <Check label="gzip" checked={isZipped} onChange={(gzip) => setFormat(format, gzip)} />}
        {format === 'csv' && (
          <Check
            label="Escape formulas"
            checked={escapes}
            onChange={(escapeFormulas) => patchOutput({ escapeFormulas: escapeFormulas || undefined })}
          />
        )}
        <p class="quiet end" role="status">
          {!saving.isBusy && saving.value}
        </p>
      </div>
      {saving.isBusy && progress && <ProgressBar progress={progress} />}
      <Problem error={saving.error} />
    </>
  );
}
