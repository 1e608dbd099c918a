// Zstandard. fzstd is small and needs no WebAssembly, so it runs everywhere, but it misreads the distance of a match
// that lies far back. A frame that could hold such a match goes to the reference decoder, which is loaded only then.
import { decompress } from 'fzstd';
import { errorAt, type Origin } from '../../base/errors.ts';

/** Up to here, fzstd reads every distance whole. */
const NEAR_BYTES = 2 ** 26;
/** The layout of a frame's header is in RFC 8878, section 3.1.1.1. */
const [FLAGS_AT, WINDOW_AT] = [4, 5];
const IS_SINGLE_SEGMENT = 32;
const LEAST_WINDOW_BYTES = 2 ** 10;

/** It never gives more than `size`, which the file states. */
export type Decode = (frame: Uint8Array, size: number) => Uint8Array;

/** How far back a match may reach. A single segment states no window. */
function reachOf(frame: Uint8Array, size: number): number {
  if (frame[FLAGS_AT] & IS_SINGLE_SEGMENT) return size;
  const [exponent, eighths] = [frame[WINDOW_AT] >> 3, frame[WINDOW_AT] & 7];
  return Math.min(size, LEAST_WINDOW_BYTES * 2 ** exponent * (1 + eighths / 8));
}

function decodeNear(frame: Uint8Array, size: number): Uint8Array {
  // fzstd compares the buffer with a number, which would otherwise spell out all its bytes as a string.
  const output = Object.defineProperty(new Uint8Array(size), 'valueOf', { value: () => Number.NaN });
  decompress(frame, output);
  return new Uint8Array(output.buffer);
}

/** Gives nothing where WebAssembly may not be compiled from bytes, as on Cloudflare Workers. */
async function loadReference(): Promise<Decode | undefined> {
  try {
    const decoder = new (await import('zstddec')).ZSTDDecoder();
    await decoder.init();
    return (frame, size) => decoder.decode(frame, size);
  } catch {
    return undefined;
  }
}

/** For frames that expand to at most `mostBytes`. */
export async function zstdDecoder(mostBytes: number, origin: Origin): Promise<Decode> {
  const decodeFar = mostBytes > NEAR_BYTES ? await loadReference() : undefined;
  return (frame, size) => {
    if (reachOf(frame, size) <= NEAR_BYTES) return decodeNear(frame, size);
    if (!decodeFar) {
      const problem =
        'its Zstandard window is over 64 MiB, which cannot be read here. Compress it at level 19 or less.';
      throw errorAt('limit_exceeded', origin, problem);
    }
    const bytes = decodeFar(frame, size);
    if (bytes.length !== size) throw new Error('a Zstandard frame does not hold what it states');
    return bytes;
  };
}
