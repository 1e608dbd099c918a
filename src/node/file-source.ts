import { open } from 'node:fs/promises';
import type { ByteSource } from '../io/byte-source.ts';

const CHUNK_BYTES = 1 << 20;
/** Chunks start small and double, since a reader may want only a header or a checksum before a `fill`. */
const FIRST_CHUNK_BYTES = 1 << 15;
/** Fresh memory costs a page fault for each 4 KiB, which threads can share. Node has four for files. */
const FILLING_THREADS = 4;

/** Reads one chunk ahead into two buffers in turn, so that reading overlaps the kernel's work and makes no garbage. */
export async function openFile(path: string): Promise<ByteSource> {
  const file = await open(path, 'r');
  const stats = await file.stat();
  const totalBytes = stats.isFile() && stats.size > 0 ? stats.size : undefined;
  const buffers = [0, 1].map(() => new Uint8Array(Math.min(CHUNK_BYTES, totalBytes ?? CHUNK_BYTES)));
  let ahead: Promise<Uint8Array | undefined> | undefined;
  let given = 0;
  let chunkBytes = FIRST_CHUNK_BYTES;

  async function readNext(): Promise<Uint8Array | undefined> {
    const [buffer] = buffers.reverse();
    const length = Math.min(chunkBytes, buffer.length);
    chunkBytes = 2 * length;
    const { bytesRead } = await file.read(buffer, 0, length, totalBytes ? given : null);
    return bytesRead > 0 ? buffer.subarray(0, bytesRead) : undefined;
  }

  async function fillFrom(position: number, target: Uint8Array): Promise<boolean> {
    const { bytesRead } = await file.read(target, 0, target.length, position);
    if (bytesRead === target.length) return true;
    return bytesRead > 0 && fillFrom(position + bytesRead, target.subarray(bytesRead));
  }

  async function fill(target: Uint8Array): Promise<boolean> {
    await ahead;
    ahead = undefined;
    chunkBytes = FIRST_CHUNK_BYTES;
    const share = Math.ceil(target.length / FILLING_THREADS);
    const parts = Array.from({ length: FILLING_THREADS }, (_, part) =>
      fillFrom(given + part * share, target.subarray(part * share, (part + 1) * share)),
    );
    given += target.length;
    return (await Promise.all(parts)).every(Boolean);
  }

  return {
    totalBytes,
    fill: totalBytes ? fill : undefined,
    async read() {
      const chunk = await (ahead ?? readNext());
      given += chunk?.length ?? 0;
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
