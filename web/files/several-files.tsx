// Files that are read one after another as one table.
import { batch } from '@preact/signals';
import type { JSX } from 'preact';
import { fileNameOf, pathsOf } from '../job/paths.ts';
import { chooseFiles, fileOptionsOf, type Side, setFileOptions } from '../state/choose-files.ts';
import { filesOf } from '../state/job.ts';
import { labelFor } from '../ui/controls.ts';
import { TextField } from '../ui/fields.tsx';
import { Notice } from '../ui/notice.tsx';
import { EachFile } from './each-file.tsx';
import { isEmpty } from './given-files.ts';

const MOST_NAMED = 12;

export function SeveralFiles({ side }: { side: Side }): JSX.Element | null {
  const options = fileOptionsOf(side);
  const given = filesOf(options);
  if (given.length < 2 && !options.fileColumn) return null;
  const other = side === 'input' ? 'reference' : 'input';
  const names = pathsOf(options).map((path) => fileNameOf(path));

  function moveToOther(file: File): void {
    const rest = given.filter((each) => each !== file);
    batch(() => {
      chooseFiles(side, rest);
      chooseFiles(other, [file]);
    });
  }

  return (
    <>
      <p class="quiet">
        Read as one table: {names.slice(0, MOST_NAMED).join(', ')}
        {names.length > MOST_NAMED && ` and ${names.length - MOST_NAMED} more`}.
      </p>
      {given.length === 2 && isEmpty(other) && (
        <Notice tone="hint" text={`Is one of these the ${other}?`}>
          {given.map((file, at) => (
            <button key={at} type="button" onClick={() => moveToOther(file)}>
              Use {file.name} as the {other}
            </button>
          ))}
        </Notice>
      )}
      {given.length === options.files?.length && <EachFile side={side} />}
      <div class="fields">
        <TextField
          label={labelFor('fileColumn')}
          placeholder="None"
          value={options.fileColumn}
          onChange={(fileColumn) => setFileOptions(side, { ...options, fileColumn })}
        />
      </div>
    </>
  );
}
