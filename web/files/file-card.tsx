import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { fileNameOf, pathOf } from '../job/paths.ts';
import { chooseFile, fileOptionsOf, type Side } from '../state/choose-files.ts';
import { files, job } from '../state/job.ts';
import { FileButton } from '../ui/file-button.tsx';
import { size } from '../ui/numbers.ts';
import { FileContent } from './file-content.tsx';

const WORDS = {
  input: { title: 'Input', purpose: 'The rows to add columns to', formats: 'CSV, Excel, JSON, Parquet or Arrow' },
  reference: {
    title: 'Reference',
    purpose: 'The table to look them up in',
    formats: 'the same formats, or a cache file',
  },
};

/** Cells copied from a spreadsheet come as text, and often as a picture too. */
function pastedFile(data: DataTransfer | null, side: Side): File | undefined {
  const text = data?.getData('text/plain');
  const file = data?.files[0];
  if (file && !file.type.startsWith('image/')) return file;
  return text ? new File([text], `pasted-${side}.${text.includes('\t') ? 'tsv' : 'csv'}`) : undefined;
}

export function FileCard({ side }: { side: Side }): JSX.Element {
  const [isDraggedOver, setDraggedOver] = useState(false);
  const { title, purpose, formats } = WORDS[side];
  const options = fileOptionsOf(side);
  const path = pathOf(options);
  const file = path === undefined ? undefined : files.value.get(path);
  const isEmpty = !file && !options.data && !options.sql && !options.database;

  function take(event: Event, given: File | undefined): void {
    event.preventDefault();
    setDraggedOver(false);
    if (given) chooseFile(side, given);
  }

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setDraggedOver(true);
  }

  return (
    <section
      class={`file-card${isEmpty ? ' empty' : ''}${isDraggedOver ? ' dragged-over' : ''}`}
      aria-label={title}
      onDragOver={onDragOver}
      onDragLeave={() => setDraggedOver(false)}
      onDrop={(event) => take(event, event.dataTransfer?.files[0])}
    >
      <header>
        <h3>{title}</h3>
        <span class="file-name">{path === undefined ? purpose : fileNameOf(path, job.value.params)}</span>
        {file && <span class="quiet">{size(file.size)}</span>}
        <div class="row end">
          <FileButton label={`${title} file`} onFiles={([chosen]) => chooseFile(side, chosen)}>
            {isEmpty ? 'Choose a file' : 'Replace'}
          </FileButton>
          <input
            class="paste"
            type="text"
            aria-label={`Paste the ${side}`}
            placeholder="or paste here"
            onInput={({ currentTarget }) => (currentTarget.value = '')}
            onPaste={(event) => take(event, pastedFile(event.clipboardData, side))}
          />
        </div>
      </header>
      {isEmpty ? <p class="quiet">Or drop it here: {formats}.</p> : <FileContent side={side} />}
    </section>
  );
}
