// The page's whole state is the job, as the command line reads it, and the files that its paths stand for. Controls
// patch the job, so whatever a reopened job holds that has no control stays in it.
import { batch, computed, signal } from '@preact/signals';
import type { Job, LookupOptions, OutputOptions, Reference } from 'rowmatch';
import { inputNamesOf } from '../job/options.ts';
import { pathOf, pathsOf, pathsReadBy } from '../job/paths.ts';
import { withoutSpentOutputs } from '../job/reconcile.ts';
import { type SetAside, withFuzzyInStep } from '../review/fuzzy-level.ts';

const newLookup = (): LookupOptions => ({ reference: {}, noMatch: 'ignore' });
/** It states the page's default, so that the command line writes the same file. */
const newJob = (): Job => ({ input: {}, lookups: [newLookup()], output: { escapeFormulas: true } });

export const job = signal(newJob());
export const files = signal<ReadonlyMap<string, File>>(new Map());
/** The index of the lookup that is being edited. */
export const current = signal(0);
/** Counts the jobs that were started or opened, so that results can be dropped with their job. */
export const generation = signal(0);
/** The job as it was last opened or saved, which leaving the page would not lose. */
export const savedJob = signal(job.value);

export const lookup = computed(() => job.value.lookups[current.value]);
export const isBlank = computed(() => pathsReadBy(job.value).length === 0 && !lookup.value.on);
export const missingPaths = computed(() => pathsReadBy(job.value).filter((path) => !files.value.has(path)));
export const hasKeys = computed(() => inputNamesOf(lookup.value).length > 0);

/** The file that the user gave for a table; of several, the first. */
export const fileOf = (table: Reference): File | undefined => files.value.get(pathOf(table) ?? '');
export const filesOf = (table: Reference): File[] => pathsOf(table).flatMap((path) => files.value.get(path) ?? []);

/** For each lookup, the decisions of a review whose keys have since been changed. They return if the keys do. */
export const setAside: SetAside[] = [];

function inStep(lookups?: LookupOptions[]): LookupOptions[] {
  const before = job.value.lookups;
  if (!lookups) return before;
  if (lookups.length !== before.length) return lookups;
  return lookups.map((each, at) => {
    setAside[at] ??= new Map();
    return withFuzzyInStep(before[at], each, setAside[at]);
  });
}

export function patchJob(patch: Partial<Job>): void {
  job.value = withoutSpentOutputs(job.value, { ...job.value, ...patch, lookups: inStep(patch.lookups) });
}

export function patchOutput(patch: OutputOptions): void {
  patchJob({ output: { ...job.value.output, ...patch } });
}

export function patchLookup(patch: Partial<LookupOptions>): void {
  patchJob({ lookups: job.value.lookups.with(current.value, { ...lookup.value, ...patch }) });
}

export function addLookup(): void {
  batch(() => {
    patchJob({ lookups: [...job.value.lookups, newLookup()] });
    current.value = job.value.lookups.length - 1;
  });
}

export function removeLookup(): void {
  batch(() => {
    setAside.splice(current.value, 1);
    patchJob({ lookups: job.value.lookups.toSpliced(current.value, 1) });
    current.value = 0;
  });
}

export function startJob(next = newJob(), given: ReadonlyMap<string, File> = new Map()): void {
  batch(() => {
    setAside.length = 0;
    job.value = next;
    savedJob.value = next;
    files.value = given;
    current.value = 0;
    generation.value++;
  });
}
