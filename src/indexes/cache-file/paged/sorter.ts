// Sorts any number of entries by hash in bounded memory, keeping the order of those with one hash. They are dealt into
// 256 buckets in a scratch file by the hash's first byte. A bucket that fits is sorted in memory, and one that does not
// is dealt again by the next byte; after the fourth it holds one hash, and is in order as it is.

import type { Scratch } from '../../../io/files.ts';
import { copyValue, viewOf } from '../../../kernel/cells.ts';
import { entryBytesAt } from './format.ts';

const BUCKETS = 256;
const BLOCK_BYTES = 64 << 10;
const SORT_BYTES = 32 << 20;
const HASH_BITS = 32;
/** In the scratch file, an entry follows its hash and the number of its row. */
const TAG_BYTES = 8;

interface HashBucket {
  /** Each holds whole entries. */
  blocks: { offset: number; length: number }[];
  bytes: number;
  count: number;
  /** The bytes that wait for their block to fill. */
  filled: number;
}

/** `source` stays as it is for as long as the hash is the same. */
export type Visit = (hash: number, row: number, source: DataView, at: number, length: number) => void;

const newBuckets = (): HashBucket[] =>
  Array.from({ length: BUCKETS }, () => ({ blocks: [], bytes: 0, count: 0, filled: 0 }));

export class Sorter {
  readonly #scratch: Scratch;
  readonly #sortBytes: number;
  readonly #waiting = new Uint8Array(BUCKETS * BLOCK_BYTES);
  readonly #waitingView = viewOf(this.#waiting);
  #buckets = newBuckets();
  /** How many leading bits the hashes that are being dealt share. */
  #sharedBits = 0;
  #sorted = new Uint8Array(0);
  #order = new BigUint64Array(0);

  constructor(scratch: Scratch, sortBytes = SORT_BYTES) {
    this.#scratch = scratch;
    this.#sortBytes = sortBytes;
  }

  readonly add: Visit = (hash, row, source, at, length) => {
    const nth = (hash << this.#sharedBits) >>> (HASH_BITS - 8);
    const bucket = this.#buckets[nth];
    const size = TAG_BYTES + length;
    if (bucket.filled + size > BLOCK_BYTES) this.#flush(nth);
    const isLong = size > BLOCK_BYTES;
    const target = isLong ? new DataView(new ArrayBuffer(size)) : this.#waitingView;
    const to = isLong ? 0 : nth * BLOCK_BYTES + bucket.filled;
    target.setUint32(to, hash, true);
    target.setUint32(to + 4, row, true);
    copyValue(source, at, at + length, target, to + TAG_BYTES);
    bucket.count++;
    if (isLong) this.#store(bucket, new Uint8Array(target.buffer));
    else bucket.filled += size;
  };

  /** Visits all that was added, in order. */
  async drain(visit: Visit, pace: () => Promise<void>): Promise<void> {
    const buckets = this.#buckets;
    const sharedBits = this.#sharedBits + 8;
    for (let nth = 0; nth < BUCKETS; nth++) this.#flush(nth);
    for (const bucket of buckets.filter(({ count }) => count > 0)) {
      if (bucket.bytes <= this.#sortBytes) this.#sort(bucket, visit);
      else if (sharedBits === HASH_BITS) await this.#replay(bucket, visit, pace);
      else {
        this.#buckets = newBuckets();
        this.#sharedBits = sharedBits;
        await this.#replay(bucket, this.add, pace);
        await this.drain(visit, pace);
      }
      await pace();
    }
  }

  #store(bucket: HashBucket, block: Uint8Array): void {
    bucket.blocks.push({ offset: this.#scratch.append(block), length: block.length });
    bucket.bytes += block.length;
  }

  #flush(nth: number): void {
    const bucket = this.#buckets[nth];
    const start = nth * BLOCK_BYTES;
    if (bucket.filled > 0) this.#store(bucket, this.#waiting.subarray(start, start + bucket.filled));
    bucket.filled = 0;
  }

  async #replay({ blocks }: HashBucket, visit: Visit, pace: () => Promise<void>): Promise<void> {
    for (const { offset, length } of blocks) {
      const block = new Uint8Array(length);
      this.#scratch.read(offset, block);
      const view = viewOf(block);
      for (let at = 0; at < length; ) at = visitAt(view, at, visit);
      await pace();
    }
  }

  #sort({ blocks, bytes, count }: HashBucket, visit: Visit): void {
    // Buckets are much alike, so with a little to spare these are made once.
    if (this.#sorted.length < bytes) this.#sorted = new Uint8Array(bytes + (bytes >> 3));
    if (this.#order.length < count) this.#order = new BigUint64Array(count + (count >> 3));
    let end = 0;
    for (const { offset, length } of blocks) {
      this.#scratch.read(offset, this.#sorted.subarray(end, end + length));
      end += length;
    }
    // Each entry sorts as one number: its hash above its place.
    const view = viewOf(this.#sorted);
    const halves = new Uint32Array(this.#order.buffer);
    for (let nth = 0, at = 0; nth < count; nth++, at += TAG_BYTES + entryBytesAt(view, at + TAG_BYTES)) {
      halves[2 * nth] = at;
      halves[2 * nth + 1] = view.getUint32(at, true);
    }
    this.#order.subarray(0, count).sort();
    for (let nth = 0; nth < count; nth++) visitAt(view, halves[2 * nth], visit);
  }
}

/** Gives where the next one starts. */
function visitAt(view: DataView, at: number, visit: Visit): number {
  const length = entryBytesAt(view, at + TAG_BYTES);
  visit(view.getUint32(at, true), view.getUint32(at + 4, true), view, at + TAG_BYTES, length);
  return at + TAG_BYTES + length;
}
