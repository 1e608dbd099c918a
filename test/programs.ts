import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name: string, otherFolders: string[] = []) {
  const folders = [...otherFolders, ...(process.env.PATH ?? '').split(delimiter)];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Whether to skip the tests that need something, which is said aloud, or refused under ROWMATCH_NO_SKIP. */
export function lacks(what: string, found: unknown) {
  if (found) return false;
  if (process.env.ROWMATCH_NO_SKIP) throw new Error(`${what} is missing, and ROWMATCH_NO_SKIP is set`);
  process.stderr.write(`SKIPPED: the tests that need ${what}, which is missing\n`);
  return true;
}
