import type { Origin } from '../../base/errors.ts';
import type { RangeFile } from '../../io/ranges.ts';
import type { TableHandle } from '../../kernel/generated.ts';
import type { CacheFileInfo, Header } from './header.ts';
import type { Pages } from './paged/format.ts';

/** It has an index only if the file's is of the present layout. */
export type ReadTable = { table: TableHandle; isIndexed: boolean };

export interface OpenCacheFile {
  origin: Origin;
  header: Header;
  info: CacheFileInfo;
  /** Those of a paged file. */
  pages?: Pages;
  /** If it was opened to be read by ranges. */
  ranges?: RangeFile;
  /** Reads the rest. */
  readTable(): Promise<ReadTable>;
}
