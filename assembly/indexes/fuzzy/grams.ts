// The grams of a text, by which rows are found: each word, each three units in a row, the first letter, and the
// initials as if they were a word. A gram is known by its hash alone.
import { FUZZY_LETTERS, FUZZY_WORDS } from '../../constants';
import { allocateZeroed, release } from '../../memory/heap';
import { mixed, Text } from './text';

export const MOST_GRAMS: u32 = FUZZY_LETTERS + 2 * FUZZY_WORDS + 2;
/** Fewer initials than this match too much by chance. */
export const FEWEST_INITIALS: u32 = 3;
const WORD_SEED: u32 = 0x7f4a7c15;
const FIRST_LETTER_SEED: u32 = 0x2545f491;
const GRAM_BYTES: u32 = 16;
const HASHES = memory.data(MOST_GRAMS * 4 + 16, 16);

export function hashAt(nth: u32): u32 {
  return load<u32>(HASHES + nth * 4);
}

/** Gives their number. Those of the words come first, and some may repeat. No hash is 0. */
export function hashGrams(text: Text): u32 {
  let count = text.wordCount;
  if (count === 0) return 0;
  let initials = WORD_SEED;
  for (let nth: u32 = 0; nth < count; nth++) {
    const word = text.word(nth);
    let hash = WORD_SEED;
    for (let at: u32 = word.start; at < <u32>word.start + word.length; at++) hash = mixed(hash, text.unit(at));
    store<u32>(HASHES + nth * 4, hash | 1);
    initials = mixed(initials, text.unit(word.start));
  }
  if (count >= FEWEST_INITIALS) store<u32>(HASHES + count++ * 4, initials | 1);
  store<u32>(HASHES + count++ * 4, mixed(FIRST_LETTER_SEED, text.unit(1)) | 1);
  const trigrams = text.unitCount - 2;
  for (let at: u32 = 0; at < trigrams; at += 4) {
    const units = text.units + at * 2;
    const first = i32x4.mul(v128.load16x4_u(units), i32x4.splat(0x85ebca6b));
    const second = i32x4.mul(v128.load16x4_u(units, 2), i32x4.splat(0xc2b2ae35));
    const third = i32x4.mul(v128.load16x4_u(units, 4), i32x4.splat(0x27d4eb2f));
    const sum = i32x4.add(i32x4.add(first, second), third);
    v128.store(HASHES + (count + at) * 4, v128.or(v128.xor(sum, i32x4.shr_u(sum, 15)), i32x4.splat(1)));
  }
  return count + trigrams;
}

@unmanaged
export class Gram {
  hash: u32;
  /** How many keys have it. */
  count: u32;
  /** Where its postings end. In the table of one text's grams, the last key that was seen to have it. */
  end: u32;
  weight: f32;
}

/** Open addressing, at most half full. */
@unmanaged
export class Grams {
  slots: usize;
  /** A power of two. */
  capacity: u32;
  count: u32;

  @inline at(slot: u32): Gram {
    return changetype<Gram>(this.slots + slot * GRAM_BYTES);
  }

  /** The gram, or the free slot where it belongs. */
  @inline find(hash: u32): Gram {
    let slot = <u32>((<u64>hash * this.capacity) >> 32);
    while (this.at(slot).hash !== hash && this.at(slot).hash) slot = (slot + 1) & (this.capacity - 1);
    return this.at(slot);
  }

  /** Makes room for the grams of one more text. */
  reserve(): void {
    if (this.count + MOST_GRAMS <= this.capacity / 2) return;
    const old = this.slots;
    const oldEnd = old + this.capacity * GRAM_BYTES;
    this.capacity = max<u32>(1024, 2 * this.capacity);
    this.slots = allocateZeroed(this.capacity * GRAM_BYTES);
    for (let at = old; at < oldEnd; at += GRAM_BYTES) {
      if (load<u32>(at)) v128.store(changetype<usize>(this.find(load<u32>(at))), v128.load(at));
    }
    release(old);
  }

  get bytes(): u32 {
    return this.capacity * GRAM_BYTES;
  }
}
