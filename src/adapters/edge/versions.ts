// The isolate's loaded references: loaded by the first request, and replaced in the background when they change.
import { type Lookup, lookupOf } from '../../api/create-lookup.ts';
import { instantGetter, type Policy } from '../../api/enrich.ts';
import { advice, option } from '../../base/advice.ts';
import { RowmatchError } from '../../base/errors.ts';
import { namesFromInput } from '../../exec/bind.ts';
import { type Engine, startEngine } from '../../exec/engine.ts';
import { writesEachMatch } from '../../exec/pipeline.ts';
import type { Row } from '../../formats/objects/read-objects.ts';
import type { Index } from '../../indexes/index.ts';
import { type Heartbeat, whileAlive, withHeartbeat } from '../../indexes/on-demand/heartbeat.ts';
import type { FallbackOptions, LookupOptions, Reference } from '../../job/schema.ts';
import { MEGABYTE, type Settings } from './options.ts';
import { unavailable } from './problem.ts';
import { type RemoteFiles, remoteFiles } from './remote-files.ts';
import { codesOfReferences } from './warnings.ts';

const TTL_SECONDS = 60;
/** Of a paged cache file. Cloudflare's free plan gives a request 50 fetches and 1,000 calls to R2 in all. */
const MAX_URL_READS = 40;
const MAX_BUCKET_READS = 900;

function maxReadsOf({ cacheFile }: Reference): number | undefined {
  return typeof cacheFile === 'string' ? MAX_BUCKET_READS : cacheFile?.url ? MAX_URL_READS : undefined;
}

/** The most that a full cache may take, by its lookup and its depth of fallback. */
type Budget = (lookup: number, depth: number) => number;

const cachesOf = ({ lookups }: Engine): Index[] => [
  ...new Set(lookups.flatMap(({ levels }) => levels.map(({ loaded }) => loaded.index))),
];
const sumOfBytes = (caches: Index[]): number => caches.reduce((sum, { bytes }) => sum + bytes, 0);

function memoryOf(engine: Engine): number {
  return (engine.kernel.call.peakBytes() >>> 0) + sumOfBytes(cachesOf(engine).filter((cache) => !cache.rows));
}

function forEdge({ lookups, memoryMB }: Settings, remote: RemoteFiles, budget: Budget): LookupOptions[] {
  function adapt<T extends FallbackOptions>(level: T, at: number, depth: number, above: FallbackOptions = {}): T {
    const given: FallbackOptions['cache'] = level.cache ?? above.cache;
    const reference = level.reference ?? above.reference ?? {};
    const cache = typeof given === 'string' ? { mode: given } : { mode: 'full' as const, ...given };
    const sizeMB = Math.min(cache.sizeMB ?? memoryMB, budget(at, depth) / MEGABYTE);
    return {
      ...level,
      reference: level.reference && remote.adopt(level.reference),
      cache:
        (cache.mode ?? 'full') === 'full'
          ? { ...cache, sizeMB }
          : {
              ...cache,
              ttlSeconds: cache.ttlSeconds ?? TTL_SECONDS,
              maxReads: cache.maxReads ?? maxReadsOf(reference),
            },
      fallback: level.fallback && adapt(level.fallback, at, depth + 1, { cache: given, reference }),
    };
  }
  return lookups.map((lookup, at) => adapt(lookup, at, 0));
}

/** One load of a handler's references, with the edge's defaults and within the memory that is left. */
function loadVersion(settings: Settings, remote: RemoteFiles, budget: Budget = () => Infinity): Promise<Engine> {
  return startEngine(forEdge(settings, remote, budget), { use: [{ files: remote.files }, ...(settings.use ?? [])] });
}

function doesNotFit({ memoryMB }: Settings, cause?: unknown): RowmatchError {
  const cure = advice`Deploy again to start new isolates, or raise ${option('memoryMB')}.`;
  const message = advice`The new version of the references does not fit beside the loaded one in ${memoryMB} MB, so this
    isolate keeps the loaded one. ${cure}`;
  return new RowmatchError('out_of_memory', message, { source: 'reference', cause });
}

/** Each full cache is stopped at what is free, less what the others took last time. */
async function loadSuccessor(settings: Settings, remote: RemoteFiles, loaded: Engine): Promise<Engine> {
  const free = settings.memoryMB * MEGABYTE - memoryOf(loaded);
  const budget: Budget = (lookup, depth) => {
    const own = loaded.lookups[lookup].levels[depth].loaded.index;
    return Math.max(0, free - sumOfBytes(cachesOf(loaded).filter((cache) => cache !== own && cache.rows)));
  };
  const engine = await loadVersion(settings, remote, budget).catch((error) => {
    throw error instanceof RowmatchError && error.code === 'out_of_memory' ? doesNotFit(settings, error) : error;
  });
  if (memoryOf(engine) <= free) return engine;
  await engine.close();
  throw doesNotFit(settings);
}

/** A database that was read whole has no version but its age. */
function readsDatabase({ lookups }: Engine): boolean {
  return lookups.some(({ levels }) => levels.some(({ plan }) => plan.reference.database && !plan.isLive));
}

type LoadOutcome = 'done' | 'abandoned' | { error: unknown };

interface LoadAttempt extends Heartbeat {
  waiters: ((outcome: LoadOutcome) => void)[];
}

/**
 * Makes a function that does the work, or waits for the request that is doing it already. Each waits on a promise of
 * its own, and one takes over if that request is ended. A failure reaches all who waited; the next call tries again.
 */
function sharedWork(work: () => Promise<void>): () => Promise<void> {
  let current: LoadAttempt | undefined;

  function end(attempt: LoadAttempt, outcome: LoadOutcome): void {
    if (current === attempt) current = undefined;
    for (const wake of attempt.waiters.splice(0)) wake(outcome);
  }

  async function lead(): Promise<void> {
    const attempt: LoadAttempt = { beats: 0, waiters: [] };
    current = attempt;
    try {
      await withHeartbeat(attempt, work);
      end(attempt, 'done');
    } catch (error) {
      end(attempt, { error });
      throw error;
    }
  }

  return async () => {
    while (current) {
      const { waiters } = current;
      const waiting = new Promise<LoadOutcome>((resolve) => waiters.push(resolve));
      const outcome = await whileAlive([current], waiting, (attempt) => end(attempt, 'abandoned'));
      if (outcome === 'done') return;
      if (outcome !== 'abandoned') throw outcome.error;
    }
    await lead();
  };
}

/** Keeps the runtime from ending the request before this work is done. */
export type KeepAlive = (work: Promise<unknown>) => void;

/** What requests use of one version. */
export interface Served {
  engine: Engine;
  lookup: Lookup;
  policy: Policy;
  keyNames: string[];
  /** It has each of `keyNames` as its own member, even `__proto__`. */
  emptyKey: Row;
  givesEachMatch: boolean;
  /** Those of the load. A live source may add to them later. */
  warningCodes: string;
  /** Where a key has one answer, and every reference is in memory. */
  getAtOnce?: (key: Row) => Row | undefined;
}

/** Does work with the loaded references. The work may outlast the making of the response. */
export type WithLease = <T>(work: (served: Served) => Promise<T>) => Promise<T>;

export interface Versions {
  /** The loaded version, if there is one, for work that never waits. It also starts the check for a new one. */
  peek(keepAlive: KeepAlive): Served | undefined;
  /** Keeps one version open for as long as the work lasts. */
  withLease: WithLease;
}

interface Version extends Served {
  remote: RemoteFiles;
  leases: number;
}

/** Without copies, the limit on the body bounds the rows. */
const MOST_ROWS_WITH_COPIES = 1_000_000;

/** A request that the runtime ended never releases its lease, so a replaced version is waited for only this long. */
const LONGEST_RETIREMENT_MS = 300_000;

function versionOf(engine: Engine, remote: RemoteFiles, { optionalLookups, maxRowsWritten }: Settings): Version {
  const keyNames = [...new Set(namesFromInput(engine.lookups).keyNames)];
  const givesEachMatch = engine.lookups.some(({ levels }) => levels.some(writesEachMatch));
  const mostRowsWritten = maxRowsWritten ?? (givesEachMatch ? MOST_ROWS_WITH_COPIES : undefined);
  const policy = { optionalLookups, mostRowsWritten };
  return {
    engine,
    remote,
    policy,
    keyNames,
    givesEachMatch,
    leases: 0,
    warningCodes: codesOfReferences(engine),
    lookup: lookupOf(engine, policy),
    emptyKey: Object.fromEntries(keyNames.map((name) => [name, ''])),
    getAtOnce: givesEachMatch ? undefined : instantGetter(engine, policy),
  };
}

export function versionKeeper(settings: Settings): Versions {
  let current: Version | undefined;
  let checkedAt = 0;
  /** Until then, a replaced version may still take memory, and there is no room for a third. */
  let retiringUntil = 0;
  const isDue = (): boolean => Date.now() >= Math.max(checkedAt + settings.refreshSeconds * 1000, retiringUntil);

  async function closeIfUnused(version: Version): Promise<void> {
    if (version === current || version.leases > 0) return;
    retiringUntil = 0;
    await version.lookup.close();
  }

  async function install(version: Version): Promise<void> {
    const replaced = current;
    current = version;
    checkedAt = Date.now();
    if (!replaced) return;
    retiringUntil = checkedAt + LONGEST_RETIREMENT_MS;
    await closeIfUnused(replaced);
  }

  const load = sharedWork(async () => {
    const remote = remoteFiles(settings.bucket);
    try {
      await install(versionOf(await loadVersion(settings, remote), remote, settings));
    } catch (error) {
      settings.onError(error);
      throw unavailable(error);
    }
  });

  const refresh = sharedWork(async () => {
    const loaded = current as Version;
    const remote = remoteFiles(settings.bucket);
    try {
      if (!readsDatabase(loaded.engine) && !(await loaded.remote.haveChanged())) return;
      await install(versionOf(await loadSuccessor(settings, remote, loaded.engine), remote, settings));
    } catch (error) {
      // The same files will not fit next time either, so wait for others.
      if (error instanceof RowmatchError && error.code === 'out_of_memory') loaded.remote = remote;
      settings.onError(error);
    } finally {
      checkedAt = Date.now();
    }
  });

  function peek(keepAlive: KeepAlive): Served | undefined {
    if (current && isDue()) keepAlive(refresh());
    return current;
  }

  const withLease: WithLease = async (work) => {
    if (!current) await load();
    else if (current.remote.isGone()) await refresh();
    const version = current as Version;
    version.leases++;
    try {
      return await work(version);
    } finally {
      version.leases--;
      await closeIfUnused(version);
    }
  };

  return { peek, withLease };
}
