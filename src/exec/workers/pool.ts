// The workers of one pass. A worker that dies gives no result for its slices, which is all that the dealer need know.
import type { Pipeline } from '../pipeline.ts';
import { copyOf } from './copy.ts';
import type { PassRecipe, Slice, SliceResult, Thread, ThreadAnswer, Threads } from './threads.ts';

/** Enough that a worker has slices left while the dealer matches one itself. */
export const SLICES_A_WORKER = 3;

interface Worker {
  thread: Thread;
  isReady: boolean;
  wantsCopy: boolean;
  /** One for each slice that it has, oldest first. */
  waiters: ((result?: SliceResult) => void)[];
}

export class Pool {
  readonly #workers = new Set<Worker>();
  /** Memory that the workers have sent back. */
  readonly #spares: ArrayBuffer[] = [];
  /** The slices that were lost with a worker. */
  lost = 0;

  constructor(threads: Threads, count: number) {
    for (let started = 0; started < count; started++) {
      const worker = { isReady: threads.startMs === 0, wantsCopy: true, waiters: [] } as unknown as Worker;
      try {
        worker.thread = threads.start(
          (answer) => this.#hear(worker, answer),
          () => this.#end(worker),
        );
      } catch {
        // A runtime may forbid threads, or have no more. The result is the same with fewer.
        break;
      }
      this.#workers.add(worker);
    }
  }

  get size(): number {
    return this.#workers.size;
  }

  get isReady(): boolean {
    return [...this.#workers].some(({ isReady }) => isReady);
  }

  /** Sends the pipeline's kernel, as it is now, to the workers that want it. */
  async sendCopies(pipeline: Pipeline, recipe: PassRecipe): Promise<void> {
    const wanting = [...this.#workers].filter(({ wantsCopy }) => wantsCopy);
    if (wanting.length === 0) return;
    try {
      const order = { ...(await copyOf(pipeline)), recipe };
      for (const worker of wanting) {
        worker.thread.post(order, []);
        worker.wantsCopy = false;
      }
    } catch {
      // There is no memory for another copy.
      for (const worker of wanting) if (worker.wantsCopy) this.#end(worker);
    }
  }

  /** Gives the slice to the worker with the fewest, unless all have enough. */
  offer(slice: Slice): Promise<SliceResult | undefined> | undefined {
    const free = [...this.#workers].filter(({ isReady, waiters }) => isReady && waiters.length < SLICES_A_WORKER);
    const [worker] = free.sort((one, other) => one.waiters.length - other.waiters.length);
    if (!worker) return undefined;
    const bytes = this.#copy(slice.bytes);
    worker.thread.post({ slice: { ...slice, bytes } }, [bytes.buffer, ...slice.spares]);
    return new Promise((resolve) => worker.waiters.push(resolve));
  }

  close(): void {
    for (const worker of this.#workers) this.#end(worker);
  }

  /**
   * The dealer keeps each slice, in case it has no result, so a worker is handed a copy. That is cheaper than cloning,
   * which takes fresh memory, and than shared memory, which V8 copies byte by byte unless both ends are aligned.
   */
  #copy(bytes: Slice['bytes']): Slice['bytes'] {
    const spare = this.#spares.pop();
    const memory = spare && spare.byteLength >= bytes.length ? spare : new ArrayBuffer(bytes.buffer.byteLength);
    const copy = new Uint8Array(memory, 0, bytes.length);
    copy.set(bytes);
    return copy;
  }

  #hear(worker: Worker, answer: ThreadAnswer): void {
    if (answer === 'ready') worker.isReady = true;
    else {
      this.#spares.push(answer.spare);
      worker.wantsCopy ||= answer.wantsNewCopy;
      worker.waiters.shift()?.(answer.result);
    }
  }

  #end(worker: Worker): void {
    if (!this.#workers.delete(worker)) return;
    worker.thread.stop();
    this.lost += worker.waiters.length;
    for (const waiter of worker.waiters.splice(0)) waiter();
  }
}
