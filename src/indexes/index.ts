// What a loaded reference is to the rest of the engine. Every kind of index gives the kernel one struct, which the
// pipeline probes with each batch of keys; assembly/indexes/index.ts is the other half of this interface.
import type { CacheStats, Progress, Warning } from '../base/report.ts';
import type { FormatColumn } from '../formats/batch.ts';
import type { LevelPlan, LookupPlan } from '../job/plan.ts';
import type { Reference } from '../job/schema.ts';
import { tableBytes } from '../kernel/entries.ts';
import { INDEX, type IndexHandle, MAKER, type TableHandle } from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { FieldsOf, Scope } from '../kernel/scope.ts';
import type { Reading } from '../keys/readings.ts';
import type { Plugin } from '../sources/plugin.ts';
import type { IndexBuilder } from './build.ts';
import type { OpenCacheFile } from './cache-file/read.ts';
import type { Layout, RangeReading } from './layout.ts';

export interface Index {
  /** The memory held now. */
  readonly bytes: number;
  /** The reference's rows, where the index holds them all. */
  readonly rows?: TableHandle;
  /** Starts a run. One index serves any number of them, also at the same time. */
  begin(scope: Scope): Prober;
}

/** One run's use of an index. */
export interface Prober {
  handle: IndexHandle;
  /** The entries that a probe can find now. */
  entries: TableHandle;
  /** For an index that makes entries as it is probed: called when none is in use. Gives true if it freed them. */
  release?(): boolean;
  /** For an index that holds only what it was asked for. */
  onDemand?: {
    stats: CacheStats;
    /**
     * Readies it for the keys of a key counter's table, which it frees. With `keepsEarlier`, the entries that it gave
     * for earlier batches stay valid.
     */
    fetch(wanted: TableHandle, keepsEarlier: boolean, signal: AbortSignal): Promise<void>;
  };
}

/** A reference that is ready to answer. */
export interface Loaded {
  index: Index;
  referenceRows?: number;
  /** For a live source, these two grow as keys are fetched. */
  duplicateKeys: number;
  warnings: Warning[];
  collation?: string;
  rangeReading?: RangeReading;
  /** By the position of each value of a sum, a least or a greatest: how its whole column is written. */
  valueReadings?: (Reading | undefined)[];
}

/** A lookup itself, or one of its fallbacks. */
export interface Level {
  plan: LevelPlan;
  layout: Layout;
  loaded: Loaded;
  loadMs: number;
}

/** A level whose reference's header has been read, but not its rows. */
export type PendingLevel = Pick<Level, 'plan' | 'layout'>;

export interface LoadedLookup {
  plan: LookupPlan;
  levels: Level[];
  kept?: KeptRows;
}

/** For `unused`: every row of a lookup's reference, as the values of entries whose lines all differ. */
export interface KeptRows {
  table: TableHandle;
  columns: FormatColumn[];
  lastLine: number;
  /** The levels that read this reference. */
  plans: LevelPlan[];
}

/** What loading a lookup's references works with. */
export interface LoadContext {
  kernel: Kernel;
  use: Plugin[];
  signal: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Those that the lookups name, opened as far as their headers. */
  cacheFiles: Map<Reference, OpenCacheFile>;
  /** Takes the rows in place of a full cache. */
  newBuilder?(plan: LevelPlan, layout: Layout, onlyKeys?: TableHandle): IndexBuilder;
  /** Registers something to close with the lookup. Calling the result takes that back. */
  own(resource: { close(): Promise<void> }): () => void;
}

/** Past this, the matches made so far are forgotten, and made again if they are needed. */
const MOST_MADE_BYTES = 32 << 20;

/** One run's use of an index that makes its matches as it is probed (assembly/indexes/made.ts). */
export function makingProber(scope: Scope, rows: TableHandle, fields: Partial<FieldsOf<typeof INDEX>>): Prober {
  const { kernel } = scope;
  let made = scope.newTable();
  const maker = scope.create(MAKER, { terms: fields.terms, table: scope.newTable() });
  const handle = scope.create(INDEX, { ...fields, made, maker });
  function release(): boolean {
    if (tableBytes(kernel, made) < MOST_MADE_BYTES) return false;
    scope.freeTable(made);
    made = scope.newTable();
    kernel.write(INDEX, handle, { made });
    kernel.write(MAKER, maker, { latest: 0 });
    return true;
  }
  return { handle, entries: rows, release };
}
