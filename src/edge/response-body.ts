// An output as the body of a response. Its start is held back, so that an early failure can still choose the status.
import { RowmatchError } from '../errors.ts';
import { encodeText } from '../kernel/cells.ts';
import { problemOf } from './problem.ts';

const HELD_BYTES = 64 << 10;

/**
 * workerd ends a response whose stream has failed as if it were whole. So the last line is a quote that is never
 * closed, which is neither CSV nor JSON.
 */
function lastLineFor(error: unknown): Uint8Array {
  return encodeText(`"INCOMPLETE RESULT. ${problemOf(error).message.replaceAll('"', "'")}`);
}

/** `write` must close the stream that it is given, or reject. */
export async function responseBody(write: (output: WritableStream<Uint8Array>) => Promise<unknown>): Promise<BodyInit> {
  const held: Uint8Array<ArrayBuffer>[] = [];
  let heldBytes = 0;
  let failure: { error: unknown } | undefined;
  let isWhole = false;
  let output: WritableStreamDefaultController;
  let wakeReader = (): void => {};
  let wakeWriter = (): void => {};
  const news = (): Promise<void> => new Promise((resolve) => (wakeReader = resolve));

  const writable = new WritableStream<Uint8Array<ArrayBuffer>>({
    start(controller) {
      output = controller;
    },
    async write(chunk) {
      held.push(chunk);
      heldBytes += chunk.length;
      wakeReader();
      if (heldBytes > HELD_BYTES) await new Promise<void>((resolve) => (wakeWriter = resolve));
    },
  });
  write(writable as WritableStream<Uint8Array>)
    .then(
      () => (isWhole = true),
      (error) => (failure = { error }),
    )
    .then(() => wakeReader());

  while (heldBytes <= HELD_BYTES && !isWhole && !failure) await news();
  if (failure) throw failure.error;
  if (isWhole) return new Blob(held);

  let hasWarned = false;
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    while (held.length === 0 && !isWhole && !failure) await news();
    const chunk = held.shift();
    if (chunk) {
      heldBytes -= chunk.length;
      controller.enqueue(chunk);
      if (heldBytes <= HELD_BYTES) wakeWriter();
    } else if (!failure) controller.close();
    else if (hasWarned) controller.error(new Error(problemOf(failure.error).message));
    else {
      hasWarned = true;
      controller.enqueue(lastLineFor(failure.error));
    }
  }
  function cancel(): void {
    output.error(new RowmatchError('aborted', 'The caller has gone.'));
    wakeWriter();
  }
  return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
}
