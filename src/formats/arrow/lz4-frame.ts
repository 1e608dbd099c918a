// Decompression that never gives more than the size that the file states.

const MAGIC = 0x184d2204;
const HAS_BLOCK_CHECKSUMS = 16;
const HAS_CONTENT_SIZE = 8;
const IS_STORED = 2 ** 31;
const MIN_MATCH = 4;

/**
 * Feather's default compression. The LZ4 decoder that serves Parquet reads lone blocks only, while a block in a frame
 * may refer to those before it. Layout: lz4_Frame_format.md and lz4_Block_format.md in the LZ4 repository.
 */
export function decodeLz4Frame(frame: Uint8Array, size: number): Uint8Array {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  if (view.getUint32(0, true) !== MAGIC) throw new Error('no LZ4 frame');
  const flags = view.getUint8(4);
  const output = new Uint8Array(size);
  let at = flags & HAS_CONTENT_SIZE ? 15 : 7;
  let written = 0;

  function copyLiterals(length: number): void {
    output.set(frame.subarray(at, at + length), written);
    at += length;
    written += length;
  }

  /** A length of 15 goes on in further bytes, up to the first that is not 255. */
  function readLength(nibble: number): number {
    let length = nibble;
    for (let more = nibble === 15; more; more = frame[at++] === 255) length += view.getUint8(at);
    return length;
  }

  for (let header = view.getUint32(at, true); header !== 0; header = view.getUint32(at, true)) {
    at += 4;
    const end = at + (header % IS_STORED);
    if (header >= IS_STORED) copyLiterals(end - at);
    while (at < end) {
      const token = view.getUint8(at++);
      copyLiterals(readLength(token >> 4));
      if (at >= end) break;
      const distance = view.getUint16(at, true);
      at += 2;
      const stop = written + readLength(token & 15) + MIN_MATCH;
      if (distance === 0 || distance > written || stop > size) throw new Error('an LZ4 match is out of range');
      for (; written < stop; written++) output[written] = output[written - distance];
    }
    at = end + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  if (written !== size) throw new Error('an LZ4 frame is cut short');
  return output;
}
