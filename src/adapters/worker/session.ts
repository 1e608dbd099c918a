// One use of a worker: a single call, or the life of a lookup.

import { follow, throwIfAborted, untilAborted } from '../../base/abort.ts';
import { advice, option } from '../../base/advice.ts';
import { invalidJob, messageOf, RowmatchError } from '../../base/errors.ts';
import { connect, started } from './connection.ts';
import { pack } from './pack.ts';
import { type Call, type CallOutcome, type ProxyTarget, resultOf } from './protocol.ts';

/** How long a worker of ours may take to remove its scratch files before it is ended. */
const CLEAN_UP_MS = 5000;

export interface WorkerOption {
  /**
   * Where to run. A Worker is left running, and may serve many calls. A function that makes one is called once, and
   * its worker is ended afterwards, as is the ready-made worker that is started by default.
   */
  worker?: Worker | (() => Worker);
}

export interface Session {
  /** After `createLookup`, calls go to that lookup. */
  call<T>(name: Call['name'], parameters: unknown[], options?: { signal?: AbortSignal }): Promise<T>;
  /** Never fails. */
  close(): Promise<void>;
}

let lastId = 0;

function checkOptions({ worker, use }: WorkerOption & { use?: unknown }): void {
  if (use !== undefined) {
    throw invalidJob(
      advice`${option('use')} cannot be sent to a worker. Give it to exposeRowmatch in a worker file of your own.`,
    );
  }
  if (worker !== undefined && typeof worker !== 'function' && typeof worker?.postMessage !== 'function') {
    throw invalidJob(advice`${option('worker')} must be a Worker, or a function that makes one.`);
  }
}

function notSent(cause: unknown): never {
  throw invalidJob(`A worker takes only data that can be cloned: ${messageOf(cause)}`, { cause });
}

export function openSession(options: WorkerOption): Session {
  checkOptions(options);
  const worker = typeof options.worker === 'object' ? options.worker : started(options.worker);
  const { remote, lost, targets } = connect(worker);
  const { controller: session, release } = follow(lost.signal);
  const unanswered = new Set<Promise<unknown>>();
  const registered = new Set<number>();
  let lookup: number | undefined;
  let closing: Promise<void> | undefined;

  function endTargets(ids: Iterable<number>, reason: unknown): void {
    for (const id of ids) {
      targets.get(id)?.end?.(reason);
      targets.delete(id);
      registered.delete(id);
    }
  }
  session.signal.addEventListener('abort', () => endTargets(registered, session.signal.reason));

  async function send(call: Call, signal: AbortSignal): Promise<CallOutcome> {
    const side = await untilAborted(remote, signal);
    throwIfAborted(signal);
    if (call.name === 'createLookup') lookup = call.id;
    const answer = (side.call(call) as Promise<CallOutcome>).catch(notSent);
    unanswered.add(answer);
    answer.catch(() => {}).then(() => unanswered.delete(answer));
    signal.addEventListener('abort', () => side.cancel(call.id));
    return untilAborted(answer, signal);
  }

  async function call<T>(
    name: Call['name'],
    parameters: unknown[],
    { signal, ...rest }: { signal?: AbortSignal } = {},
  ): Promise<T> {
    if (closing) throw invalidJob('This lookup is closed. Create another.');
    const ids: number[] = [];
    function register(target: ProxyTarget): number {
      targets.set(++lastId, target);
      registered.add(lastId);
      ids.push(lastId);
      return lastId;
    }
    const own = follow(session.signal);
    const cancel = (): void => own.controller.abort(signal?.reason);
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    try {
      // The keys and rows of `get` and `enrich` are the user's data, in which no name is an option.
      const isData = name === 'get' || name === 'enrich';
      const message = { ...pack(isData ? [] : parameters, rest, register), ...(isData && { parameters }) };
      const result = resultOf<T>(await send({ ...message, id: ++lastId, name, lookup }, own.controller.signal));
      // A lookup goes on using its sources and its `keyCounts`.
      if (name !== 'createLookup') endTargets(ids, undefined);
      return result;
    } catch (error) {
      endTargets(ids, error);
      throw error;
    } finally {
      own.release();
      signal?.removeEventListener('abort', cancel);
    }
  }

  async function close(): Promise<void> {
    session.abort(new RowmatchError('aborted', 'The lookup was closed.'));
    release();
    const id = lookup;
    const freed = id === undefined ? undefined : remote.then((side) => side.close(id));
    const isOurs = worker !== options.worker;
    const timer = isOurs ? setTimeout(() => lost.abort(), CLEAN_UP_MS) : undefined;
    await untilAborted(Promise.allSettled([...unanswered, freed]), lost.signal).catch(() => {});
    if (!isOurs) return;
    clearTimeout(timer);
    lost.abort();
    worker.terminate();
  }

  return { call, close: () => (closing ??= close()) };
}
