// A Bloom filter of the words that start a term. Most words of a text start none, and the filter says so from one word
// of memory that stays in the processor's cache, where the trie's tables would not.
import { endOf, GOLDEN_RATIO, lengthOf, Span, startOf } from '../../memory/span';

/** Of the first eight bytes and the last eight, with no branch. */
function quickHash(word: Span): u64 {
  const length = lengthOf(word);
  const head = load<u64>(startOf(word)) << ((8 - min(length, 8)) << 3);
  const mixed = (head ^ (head >> 32) ^ select<u64>(load<u64>(endOf(word) - 8), 0, length > 8)) * GOLDEN_RATIO;
  return (mixed ^ (mixed >> 32)) * GOLDEN_RATIO;
}

/** A filter's length is a power of two. */
function blockOf(filter: Span, hash: u64): usize {
  return startOf(filter) + (<u32>(hash >> 32) & (lengthOf(filter) - 4));
}

/** A shift takes only the low five bits of its count. */
function bitsOf(hash: u64): u32 {
  return (1 << (<u32>(hash >> 59))) | (1 << (<u32>(hash >> 27))) | (1 << (<u32>(hash >> 22)));
}

export function addToFilter(filter: Span, word: Span): void {
  const hash = quickHash(word);
  store<u32>(blockOf(filter, hash), load<u32>(blockOf(filter, hash)) | bitsOf(hash));
}

export function mayBeInFilter(filter: Span, word: Span): bool {
  const hash = quickHash(word);
  return !(bitsOf(hash) & ~load<u32>(blockOf(filter, hash)));
}
