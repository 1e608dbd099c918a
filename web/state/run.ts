// The latest run: under way, failed, cancelled or done.
import { computed, effect, signal, untracked } from '@preact/signals';
import type { Job, Progress } from 'rowmatch';
import { runForViewing, type Viewing } from '../engine/run-for-viewing.ts';
import { type BoundJob, bindFiles } from '../job/bind-files.ts';
import { keyCountsReadBy, pathsReadBy } from '../job/paths.ts';
import { provideFile } from './choose-files.ts';
import { files, generation, job } from './job.ts';
import { inputTable } from './tables.ts';

export interface Result extends Viewing {
  job: BoundJob;
  inputWidth: number;
  /** What the run was made from, to tell when that has changed. */
  source: unknown[];
}

export type Run =
  | { state: 'idle' | 'cancelled' }
  | { state: 'running'; controller: AbortController }
  | { state: 'failed'; error: Error }
  | ({ state: 'done' } & Result);

export const run = signal<Run>({ state: 'idle' });
export const progress = signal<Progress | undefined>(undefined);

function sourceOf({ input, lookups, onBadRow, params }: Job): unknown[] {
  const read = pathsReadBy({ input, lookups }).map((path) => files.value.get(path));
  return [JSON.stringify([input, lookups, onBadRow, params]), ...read];
}

export const isOutdated = computed(() => {
  const latest = run.value;
  return latest.state === 'done' && sourceOf(job.value).some((part, at) => part !== latest.source[at]);
});

function endRun(next: Run): void {
  const latest = run.value;
  if (latest.state === 'running') latest.controller.abort();
  if (latest.state === 'done') for (const { file } of latest.outputs) file.remove();
  progress.value = undefined;
  run.value = next;
}

export const cancelRun = (): void => endRun({ state: 'cancelled' });

export async function startRun(): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const facts = { source: sourceOf(job.value), inputWidth: inputTable.value?.columns.length ?? 0 };
  function onProgress(latest: Progress): void {
    if (!signal.aborted) progress.value = latest;
  }
  endRun({ state: 'running', controller });
  try {
    const bound = await bindFiles(job.value, files.value);
    const viewing = await runForViewing(bound, { signal, onProgress });
    if (signal.aborted) {
      for (const { file } of viewing.outputs) file.remove();
      return;
    }
    // As on disk, the next run's hot level is made from this run's counts.
    for (const [path, file] of viewing.keyCounts)
      if (keyCountsReadBy(job.value).includes(path)) provideFile(path, file);
    run.value = { state: 'done', job: bound, ...viewing, ...facts };
  } catch (error) {
    if (!signal.aborted) run.value = { state: 'failed', error: error as Error };
  }
}

effect(() => {
  generation.value;
  untracked(() => endRun({ state: 'idle' }));
});
