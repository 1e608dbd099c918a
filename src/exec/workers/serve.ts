// What a worker does: it opens a copy of the dealer's kernel, and matches the slices that it is sent.
import type { Kernel } from '../../kernel/kernel.ts';
import { openCopy } from './copy.ts';
import { SliceRunner } from './slice-runner.ts';
import type { Order, ThreadAnswer } from './threads.ts';

/**
 * Only the run itself can free what an index makes as it is probed. So a worker asks for a new copy once its own has
 * grown by this much, or has doubled if that is more.
 */
const MOST_GROWTH_BYTES = 96 << 20;

/** Gives the listener for orders. The thread must end if one rejects, which leaves its slices to the dealer. */
export function serveSlices(
  post: (answer: ThreadAnswer, transfer: ArrayBuffer[]) => void,
): (order: Order) => Promise<void> {
  let kernel: Kernel;
  let runner: SliceRunner;
  let mostBytes = 0;
  /** The runner lets go of a slice's memory only when it takes the next. */
  let spare = new ArrayBuffer(0);
  let last = Promise.resolve();

  async function obey(order: Order): Promise<void> {
    if ('copy' in order) {
      const { length } = order.copy.memory;
      kernel = await openCopy(order.copy, order.lookups);
      runner = new SliceRunner(kernel, order.lookups, order.recipe);
      mostBytes = length + Math.max(length, MOST_GROWTH_BYTES);
      return post('ready', []);
    }
    const result = await runner.run(order.slice);
    const wantsNewCopy = kernel.call.peakBytes() >>> 0 > mostBytes;
    if (wantsNewCopy) mostBytes = Infinity;
    post({ result, wantsNewCopy, spare }, [spare, ...(result?.outputs.map(({ buffer }) => buffer) ?? [])]);
    spare = order.slice.bytes.buffer;
  }

  return (order) => (last = last.then(() => obey(order)));
}
