import { batch } from '@preact/signals';
import type { Job, Reference } from 'rowmatch';
import { defaultPath, pathOfOutput } from '../job/outputs.ts';
import {
  fileNameOf,
  isCacheFileName,
  keyCountsReadBy,
  mainFileOf,
  pathOf,
  pathsReadBy,
  withMainFile,
} from '../job/paths.ts';
import { files, job, lookup, patchJob, patchLookup, patchOutput, startJob } from './job.ts';

import { areKeysSuggested } from './suggestions.ts';

export type Side = 'input' | 'reference';

export const fileOptionsOf = (side: Side): Reference =>
  side === 'input' ? job.value.input : mainFileOf(lookup.value.reference);

export function setFileOptions(side: Side, options: Reference): void {
  if (side === 'input') patchJob({ input: options });
  else patchLookup({ reference: withMainFile(lookup.value.reference, options) });
}

export function provideFile(path: string, file: File): void {
  files.value = new Map(files.value).set(path, file);
}

/** Two different files may have one name, and each needs a path of its own. */
function freePath(file: File): string {
  const inUse = pathsReadBy(job.value);
  const isTaken = (path: string): boolean => {
    const other = files.value.get(path);
    return inUse.includes(path) && (other?.size !== file.size || other.lastModified !== file.lastModified);
  };
  let path = file.name;
  for (let copy = 2; isTaken(path); copy++) path = `${copy}/${file.name}`;
  return path;
}

/** The match output is named after the input, unless the job had a name of its own for it. */
function renameOutput(before: Job, inputName: string): void {
  const match = before.output?.match;
  const beforeName = fileNameOf(pathOf(before.input) ?? '');
  if (typeof match === 'string' && match !== defaultPath(beforeName, 'match', match)) return;
  patchOutput({ match: defaultPath(inputName, 'match', pathOfOutput(before, 'match')) });
}

export function chooseFile(side: Side, file: File): void {
  if (areKeysSuggested.value) patchLookup({ on: undefined });
  const before = job.value;
  const path = pathOf(fileOptionsOf(side));
  // The file that a reopened job waits for, or a newer copy of the same file, is read with the same options.
  const isExpected = path !== undefined && fileNameOf(path, before.params) === file.name;
  if (isExpected) {
    provideFile(path, file);
    return;
  }
  batch(() => {
    setFileOptions(side, {});
    const newPath = freePath(file);
    const isCacheFile = side === 'reference' && isCacheFileName(file.name);
    provideFile(newPath, file);
    setFileOptions(side, isCacheFile ? { cacheFile: newPath } : { file: newPath });
    if (isCacheFile) patchLookup({ cache: undefined, compare: undefined });
    if (side === 'input') renameOutput(before, file.name);
  });
}

export function startWith({ input, reference }: Record<Side, File>): void {
  batch(() => {
    startJob();
    chooseFile('input', input);
    chooseFile('reference', reference);
  });
}

/** Whether a file's name is enough to tell that it is the one at this path. */
export function isToldByName(path: string, wanted: Job): boolean {
  const name = fileNameOf(path, wanted.params);
  return pathsReadBy(wanted).every((other) => other === path || fileNameOf(other, wanted.params) !== name);
}

/** Pairs files with the paths that end in their names. */
export function filesFor(wanted: Job, offered: File[]): [string, File][] {
  return [...pathsReadBy(wanted), ...keyCountsReadBy(wanted)].flatMap((path): [string, File][] => {
    const file = offered.findLast(({ name }) => name === fileNameOf(path, wanted.params));
    return file && isToldByName(path, wanted) ? [[path, file]] : [];
  });
}
