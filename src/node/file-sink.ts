import { randomBytes } from 'node:crypto';
import { type FileHandle, open, readdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Sink } from '../io/sink.ts';

/** The run waits for the disk or the pipe once this much is queued. */
const QUEUE_BYTES = 1 << 20;
/** So that the temporary name fits wherever the real one does. */
const NAME_PREFIX_LENGTH = 50;

/** Writes one buffer while the run fills the other. */
function writeBehind(writeAll: (bytes: Uint8Array) => Promise<void>): Pick<Sink, 'write' | 'flush'> {
  let filling = new Uint8Array(0);
  let spare = filling;
  let length = 0;
  let isDraining = false;
  let draining = Promise.resolve();
  let current = draining;

  async function drain(): Promise<void> {
    isDraining = true;
    while (length > 0) {
      current = writeAll(filling.subarray(0, length));
      [filling, spare, length] = [spare, filling, 0];
      await current;
    }
    isDraining = false;
  }

  return {
    async write(bytes) {
      if (length + bytes.length > filling.length) {
        const queued = filling.subarray(0, length);
        filling = new Uint8Array(2 * (length + bytes.length));
        filling.set(queued);
      }
      filling.set(bytes, length);
      length += bytes.length;
      if (!isDraining) {
        draining = drain();
        // A failure is raised by a later write, or by the flush.
        draining.catch(() => {});
      }
      if (length >= QUEUE_BYTES) await current;
    },
    flush: () => draining,
  };
}

function handleSink(file: FileHandle): Sink {
  const { write, flush } = writeBehind(async (bytes) => {
    for (let done = 0; done < bytes.length; ) done += (await file.write(bytes, done)).bytesWritten;
  });
  return {
    write,
    flush: () => flush().then(() => file.close()),
    async commit() {},
    abort: () => file.close().catch(() => {}),
  };
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** A process that is killed outright cannot remove its temporary file, so the next run to the same output does. */
async function removeAbandoned(folder: string, prefix: string): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const pid = name.startsWith(prefix) ? Number.parseInt(name.slice(prefix.length), 10) : 0;
    if (pid > 0 && !isRunning(pid)) await rm(join(folder, name)).catch(() => {});
  }
}

/** The file is written under another name and renamed when the run is done. */
export async function createFile(path: string): Promise<Sink> {
  const existing = await stat(path).catch(() => undefined);
  // A device or a pipe cannot be replaced.
  if (existing && !existing.isFile()) return handleSink(await open(path, 'w'));

  const target = existing ? await realpath(path) : path;
  const prefix = `.${basename(target).slice(0, NAME_PREFIX_LENGTH)}.rowmatch-`;
  await removeAbandoned(dirname(target), prefix);
  const temporary = join(dirname(target), `${prefix}${process.pid}-${randomBytes(4).toString('hex')}`);
  const file = await open(temporary, 'wx', existing?.mode).catch((error: Error) => {
    throw Object.assign(error, { message: error.message.replace(temporary, path) });
  });
  const sink = handleSink(file);
  return {
    ...sink,
    commit: () => rename(temporary, target),
    abort: (reason) => sink.abort(reason).then(() => rm(temporary, { force: true })),
  };
}

export function standardOutput(): Sink {
  // The error also reaches the write that caused it.
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => {});
  const writeAll = (bytes: Uint8Array): Promise<void> =>
    new Promise((resolve, reject) => process.stdout.write(bytes, (error) => (error ? reject(error) : resolve())));
  return { ...writeBehind(writeAll), async commit() {}, async abort() {} };
}
