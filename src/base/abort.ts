import { RowmatchError } from './errors.ts';

function abortedError({ reason }: AbortSignal): RowmatchError {
  return reason instanceof RowmatchError
    ? reason
    : new RowmatchError('aborted', 'The work was cancelled.', { cause: reason });
}

export function throwIfAborted(signal: AbortSignal): void {
  if (signal.aborted) throw abortedError(signal);
}

/** Gives up on work that may never settle, such as a read from a silent stream. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(abortedError(signal));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work
      .then(resolve, (error) => (signal.aborted ? abort() : reject(error)))
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

/** A controller that also aborts with `signal`, until it is released. */
export function follow(signal: AbortSignal | undefined): { controller: AbortController; release(): void } {
  const controller = new AbortController();
  const abort = (): void => controller.abort(signal?.reason);
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  return { controller, release: () => signal?.removeEventListener('abort', abort) };
}

const TURN_MS = 50;

/**
 * Call the result often. Every so often it calls `report` and gives the event loop a turn, without which data that is
 * all in memory would never let a cancel through.
 */
export function pacer(signal: AbortSignal, report: () => void): () => Promise<void> {
  let lastTurn = performance.now();
  let turn: Promise<void> | undefined;
  return async () => {
    const waited = performance.now() - lastTurn;
    // A timer takes a millisecond or more, so it is set early. Work that waits for files finds it already past.
    if (waited >= TURN_MS / 2) turn ??= new Promise((resolve) => setTimeout(resolve));
    if (waited >= TURN_MS) {
      report();
      await turn;
      turn = undefined;
      lastTurn = performance.now();
    }
    throwIfAborted(signal);
  };
}
