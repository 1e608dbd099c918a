import { decompress } from 'fzstd';

/** Decodes into a buffer of the stated size, so that no frame can expand past it. */
export function decodeZstd(frame: Uint8Array, size: number): Uint8Array {
  // fzstd compares the buffer with a number, which would otherwise spell out all its bytes as a string.
  const output = Object.defineProperty(new Uint8Array(size), 'valueOf', { value: () => Number.NaN });
  decompress(frame, output);
  return new Uint8Array(output.buffer);
}
