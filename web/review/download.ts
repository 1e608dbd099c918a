import { fileNameOf } from '../job/paths.ts';
import { download } from '../share/download.ts';

/** Files of decisions that have gone to the user's disk. */
export const downloaded = new WeakSet<File>();

export function downloadDecisions(file: File, path: string): void {
  download(file, fileNameOf(path));
  downloaded.add(file);
}
