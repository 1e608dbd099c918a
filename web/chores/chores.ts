import { type Remote, transfer, wrap } from 'comlink';
import type { Chores } from './chores.worker.ts';
import ChoresWorker from './chores.worker.ts?worker';

let remote: Remote<Chores> | undefined;

export function chores(): Remote<Chores> {
  remote ??= wrap<Chores>(new ChoresWorker());
  return remote;
}

interface RemoteSink {
  write(bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  close(): Promise<void>;
}

/** Each chunk is moved to the worker, not copied, and the next waits until it is written. */
export function streamInto(sink: RemoteSink): WritableStream<Uint8Array> {
  return new WritableStream({
    write: (bytes: Uint8Array<ArrayBuffer>) => sink.write(transfer(bytes, [bytes.buffer])),
    close: () => sink.close(),
  });
}
