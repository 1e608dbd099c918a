import { open } from 'node:fs/promises';
import type { ByteSource } from '../io/byte-source.ts';

const CHUNK_BYTES = 1 << 20;

/** Reads one chunk ahead into two buffers in turn, so that reading overlaps the kernel's work and makes no garbage. */
export async function openFile(path: string): Promise<ByteSource> {
  const file = await open(path, 'r');
  const stats = await file.stat();
  const totalBytes = stats.isFile() && stats.size > 0 ? stats.size : undefined;
  const buffers = [0, 1].map(() => new Uint8Array(Math.min(CHUNK_BYTES, totalBytes ?? CHUNK_BYTES)));
  let ahead: Promise<Uint8Array | undefined> | undefined;

  async function readNext(): Promise<Uint8Array | undefined> {
    const [buffer] = buffers.reverse();
    const { bytesRead } = await file.read(buffer, 0, buffer.length, null);
    return bytesRead > 0 ? buffer.subarray(0, bytesRead) : undefined;
  }

  return {
    totalBytes,
    async read() {
      const chunk = await (ahead ?? readNext());
      ahead = chunk && readNext();
      // Its failure is raised by the next read, if there is one.
      ahead?.catch(() => {});
      return chunk;
    },
    async close() {
      const closing = file.close().catch(() => {});
      // A pipe's waiting read would hold up the close.
      if (stats.isFile()) await closing;
    },
  };
}

export function standardInput(): ByteSource {
  const chunks = process.stdin[Symbol.asyncIterator]();
  return { read: async () => (await chunks.next()).value, close: async () => void process.stdin.destroy() };
}
