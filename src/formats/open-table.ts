import type { FileOptions } from '../job/schema.ts';
import type { TableRequest } from './format.ts';
import { openFile } from './open-file.ts';
import type { OpenTable } from './table.ts';

/** Opens a file, or a list of them, as one table. */
export async function openTable(options: FileOptions, request: TableRequest): Promise<OpenTable> {
  const isList = options.files || options.fileColumn;
  return isList ? (await import('./file-list.ts')).openFileList(options, request) : openFile(options, request);
}
