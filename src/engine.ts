// A kernel with its loaded references, and whatever must be closed with them.
import * as v from 'valibot';
import { follow, throwIfAborted } from './io/cancel.ts';
import { planLookups } from './job/plan.ts';
import { type LookupOptions, lookupSchema } from './job/schema.ts';
import { validate } from './job/validate.ts';
import { createKernel, type Kernel } from './kernel/kernel.ts';
import type { Plugin } from './plugin.ts';
import type { LoadContext } from './reference/context.ts';
import type { LoadedLookup } from './reference/level.ts';
import { loadLookups } from './reference/load.ts';
import type { Progress } from './report.ts';

export interface LoadOptions {
  /** Formats and databases from the other entry points, such as `duckdb()`. */
  use?: Plugin[];
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface Engine {
  kernel: Kernel;
  use: Plugin[];
  lookups: LoadedLookup[];
  close(): Promise<void>;
}

const lookupList = v.pipe(v.array(lookupSchema), v.minLength(1, 'must hold at least one lookup'));

export function validLookups(lookups: LookupOptions | LookupOptions[]): LookupOptions[] {
  return Array.isArray(lookups)
    ? validate(lookupList, lookups, 'lookups')
    : [validate(lookupSchema, lookups, 'lookup')];
}

/** Runs `load` with a new kernel. What it opens is closed at once if it fails, and otherwise by the result's `close`. */
export async function withResources<T>(
  options: LoadOptions,
  load: (context: LoadContext) => Promise<T>,
): Promise<T & { close(): Promise<void> }> {
  const { controller, release } = follow(options.signal);
  const resources: { close(): Promise<void> }[] = [];
  let isClosed = false;
  async function close(): Promise<void> {
    isClosed = true;
    await Promise.allSettled(resources.splice(0).map((resource) => resource.close()));
  }
  /** Something may finish opening after its load was cancelled. */
  function own(resource: { close(): Promise<void> }): void {
    resources.push(resource);
    if (isClosed) close();
  }
  try {
    throwIfAborted(controller.signal);
    const { use = [], onProgress } = options;
    return {
      ...(await load({ kernel: await createKernel(), use, signal: controller.signal, onProgress, own })),
      close,
    };
  } catch (error) {
    controller.abort(error);
    await close();
    throw error;
  } finally {
    release();
  }
}

export function startEngine(lookups: LookupOptions[], options: LoadOptions): Promise<Engine> {
  return withResources(options, async (context) => ({
    kernel: context.kernel,
    use: context.use,
    lookups: await loadLookups(planLookups(lookups), context),
  }));
}
