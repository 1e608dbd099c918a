import { useLayoutEffect, useRef, useState } from 'preact/hooks';

export interface Task<T> {
  /** While it is busy, that of the task before, so that the page does not flicker. */
  value?: T;
  error?: Error;
  isBusy: boolean;
}

type Work<T> = (signal: AbortSignal) => Promise<T>;

/** Work that is started by `start`. Starting again, or leaving the page, cancels what is under way. */
export function useAction<T>(): Task<T> & { start(work: Work<T>): void; cancel(): void } {
  const [task, setTask] = useState<Task<T>>({ isBusy: false });
  const latest = useRef<AbortController | undefined>(undefined);
  useLayoutEffect(() => () => latest.current?.abort(), []);

  function start(work: Work<T>): void {
    latest.current?.abort();
    latest.current = new AbortController();
    const { signal } = latest.current;
    setTask(({ value }) => ({ value, isBusy: true }));
    work(signal).then(
      (value) => signal.aborted || setTask({ value, isBusy: false }),
      (error) => signal.aborted || setTask({ error, isBusy: false }),
    );
  }

  function cancel(): void {
    latest.current?.abort();
    setTask({ isBusy: false });
  }
  return { ...task, start, cancel };
}

/** Work that starts again whenever one of `inputs` changes. */
export function useTask<T>(work: Work<T>, inputs: unknown[]): Task<T> {
  const action = useAction<T>();
  useLayoutEffect(() => action.start(work), inputs);
  return action;
}
