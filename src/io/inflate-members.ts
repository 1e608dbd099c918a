// A gzip file may hold several members (`cat a.gz b.gz`, bgzip). The standard DecompressionStream refuses all but the
// first, and does not say where that one ended, so fflate inflates. It checks no trailer, which is done here.
import { Gunzip, gunzipSync } from 'fflate';
import type { ByteSource } from './byte-source.ts';

// The CRC-32 of gzip is computed eight bytes at a step ("slicing by 8").
const POLYNOMIAL = 0xedb88320;
const STEP = 8;

/** Row n holds the remainder of each byte when n zero bytes follow it. */
function makeTable(): Int32Array {
  const table = new Int32Array(STEP << 8);
  for (let at = 0; at < table.length; at++) {
    let sum = at < 256 ? at : table[at - 256];
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? POLYNOMIAL : 0);
    table[at] = sum;
  }
  return table;
}

const TABLE = makeTable();

/** The share of four bytes, the last of which has `row` bytes after it. */
const shareOf = (word: number, row: number): number =>
  TABLE[((row + 3) << 8) | (word & 255)] ^
  TABLE[((row + 2) << 8) | ((word >>> 8) & 255)] ^
  TABLE[((row + 1) << 8) | ((word >>> 16) & 255)] ^
  TABLE[(row << 8) | (word >>> 24)];

/** Goes on from `earlier`, the sum of the bytes before these. The result is signed. */
function crc32(bytes: Uint8Array, earlier: number): number {
  const { length } = bytes;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  let sum = ~earlier;
  let at = 0;
  for (; at + STEP <= length; at += STEP)
    sum = shareOf(sum ^ view.getInt32(at, true), 4) ^ shareOf(view.getInt32(at + 4, true), 0);
  for (; at < length; at++) sum = TABLE[(sum ^ bytes[at]) & 255] ^ (sum >>> 8);
  return ~sum;
}

/** Deflate expands about a thousand times at most, which bounds what one slice can become. */
const SLICE_BYTES = 2 ** 14;
/** The CRC-32 and the length of a member's content. */
const TRAILER_BYTES = 8;
/** A member is announced after its header, so its start must still be at hand. Extra fields take up to 64 KiB. */
const RECENT_BYTES = 2 ** 17;

export async function* inflateMembers(source: ByteSource): AsyncGenerator<Uint8Array, undefined> {
  /** A ring of the last bytes that were fed. */
  const recent = new Uint8Array(RECENT_BYTES);
  const ready: Uint8Array[] = [];
  let [fed, checksum, length] = [0, 0, 0];

  const byteAt = (offset: number): number => recent[offset % RECENT_BYTES];
  const wordAt = (at: number): number =>
    byteAt(at) | (byteAt(at + 1) << 8) | (byteAt(at + 2) << 16) | (byteAt(at + 3) << 24);
  function endMember(end: number): void {
    const trailer = end - TRAILER_BYTES;
    if (trailer <= 0 || wordAt(trailer) !== checksum || wordAt(trailer + 4) !== (length | 0))
      throw new Error('it is cut short, or fails its checksum');
    [checksum, length] = [0, 0];
  }
  const inflater = new Gunzip((bytes) => {
    checksum = crc32(bytes, checksum);
    length += bytes.length;
    if (bytes.length > 0) ready.push(bytes);
  });
  inflater.onmember = endMember;

  for (let chunk = await source.read(); chunk; chunk = await source.read()) {
    for (let at = 0; at < chunk.length; ) {
      // A copy, since the chunk is valid only until the next read. It never straddles the end of the ring.
      const slice = new Uint8Array(chunk.subarray(at, at + SLICE_BYTES - (fed % SLICE_BYTES)));
      recent.set(slice, fed % RECENT_BYTES);
      at += slice.length;
      fed += slice.length;
      inflater.push(slice);
      yield* ready.splice(0);
    }
  }
  inflater.push(new Uint8Array(0), true);
  endMember(fed);
  yield* ready;
}

/** For gzip that is all at hand, and whose size is known, as a page of Parquet is. It never gives more than that. */
export function inflateWhole(bytes: Uint8Array, size: number): Uint8Array {
  const plain = new Uint8Array(size);
  // This is the faster way, but it stops after the first member.
  if (gunzipSync(bytes, { out: plain }).length === size) return plain;
  let length = 0;
  const inflater = new Gunzip((chunk) => {
    plain.set(chunk, length);
    length += chunk.length;
  });
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) inflater.push(bytes.subarray(at, at + SLICE_BYTES));
  if (length < size) throw new Error('its gzip data is cut short');
  return plain;
}
