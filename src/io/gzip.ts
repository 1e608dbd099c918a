import type { ByteSource } from './byte-source.ts';
import { concatenated } from './read-buffer.ts';

/** Gives the content of gzip chunks. */
export type Inflater = (source: ByteSource) => AsyncGenerator<Uint8Array, undefined>;

/** Imported on first use, so that a job without gzip does not pay for it. */
async function* portableInflater(source: ByteSource): AsyncGenerator<Uint8Array, undefined> {
  yield* (await import('./inflate-members.ts')).inflateMembers(source);
}

const GZIP_MAGIC = [0x1f, 0x8b];

async function* inflateIfGzip(source: ByteSource, inflate: Inflater): AsyncGenerator<Uint8Array, undefined> {
  let start: Uint8Array | undefined = new Uint8Array(0);
  while (start.length < GZIP_MAGIC.length) {
    const chunk = await source.read();
    if (!chunk) break;
    start = concatenated([start, chunk]);
  }
  const isGzip = GZIP_MAGIC.every((byte, at) => start?.[at] === byte);
  async function read(): Promise<Uint8Array | undefined> {
    const first = start;
    start = undefined;
    return first?.length ? first : source.read();
  }
  if (isGzip) yield* inflate({ read, close: source.close });
  else for (let chunk = await read(); chunk; chunk = await read()) yield chunk;
}

export function gunzip(source: ByteSource, inflate: Inflater = portableInflater): ByteSource {
  const chunks = source.mayBeInflated ? inflateIfGzip(source, inflate) : inflate(source);
  return {
    read: async () => (await chunks.next()).value,
    close() {
      // Not awaited: it queues behind a read that may be stuck.
      chunks.return(undefined).catch(() => {});
      return source.close();
    },
  };
}
