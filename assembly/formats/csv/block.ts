import { byteAt, CR, LF } from '../../ascii';
import { Bytes } from '../../memory/span';
import { Dialect } from './dialect';

// A block is 64 bytes of text, seen as masks with one bit for each byte, the first byte lowest.
// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse @inline on a free function
export class Block {
  @inline static maskOf(a: v128, b: v128, c: v128, d: v128, wanted: v128): u64 {
    const low = i8x16.bitmask(i8x16.eq(a, wanted)) | (i8x16.bitmask(i8x16.eq(b, wanted)) << 16);
    const high = i8x16.bitmask(i8x16.eq(c, wanted)) | (i8x16.bitmask(i8x16.eq(d, wanted)) << 16);
    return <u64>(<u32>low) | ((<u64>high) << 32);
  }

  /** Has a lane set if the block holds the byte. That is cheaper than a mask, above all on ARM. */
  @inline static anyOf(a: v128, b: v128, c: v128, d: v128, wanted: v128): v128 {
    const low = v128.or(i8x16.eq(a, wanted), i8x16.eq(b, wanted));
    return v128.or(low, v128.or(i8x16.eq(c, wanted), i8x16.eq(d, wanted)));
  }

  @inline static holds(a: v128, b: v128, c: v128, d: v128, wanted: v128): bool {
    return v128.any_true(Block.anyOf(a, b, c, d, wanted));
  }

  /**
   * Sets each bit to the parity of the quotes up to it.
   *
   *   text    a,"b,c",d
   *   quotes  001000100
   *   result  001111000
   */
  @inline static insideOf(quotes: u64): u64 {
    let bits = quotes ^ (quotes << 1);
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ (bits << 32);
  }

  /** Writes the address of each set bit, four at a step. So up to three words after the first `count` are rubbish. */
  @inline static flatten(target: usize, block: usize, mask: u64, count: u32): void {
    const end = target + (count << 2);
    let at = target;
    let bits = mask;
    do {
      store<usize>(at, block + <usize>ctz(bits), 0);
      bits &= bits - 1;
      store<usize>(at, block + <usize>ctz(bits), 4);
      bits &= bits - 1;
      store<usize>(at, block + <usize>ctz(bits), 8);
      bits &= bits - 1;
      store<usize>(at, block + <usize>ctz(bits), 12);
      bits &= bits - 1;
      at += 16;
    } while (at < end);
  }
}

export function bitsBelowLowest(bits: u64): u64 {
  return ~bits & (bits - 1);
}

/** Drops the quotes that are plain text, as in `2" pipe`. It visits quotes, not bytes. */
export function withoutStrayQuotes(dialect: Dialect, block: usize, quotes: u64, inside: bool, justClosed: u64): u64 {
  let kept: u64 = 0;
  let isInside = inside;
  for (let rest = quotes; rest; rest &= rest - 1) {
    const bit = rest & -rest;
    const followsClosing = (((kept << 1) | justClosed) & bit) !== 0;
    if (isInside || followsClosing || dialect.startsField(block + <usize>ctz(rest))) {
      kept |= bit;
      isInside = !isInside;
    }
  }
  return kept;
}

/**
 * `trailers` marks text straight after a closing quote. That is harmless on one line, but after a line break it
 * means that a stray opening quote swallowed rows. Gives the marks from the first such position on.
 */
export function runawayQuotes(block: usize, trailers: u64, separators: u64, lastSeparator: usize): u64 {
  for (let rest = trailers; rest; rest &= rest - 1) {
    const earlier = separators & bitsBelowLowest(rest);
    let start = (earlier ? block + 63 - <usize>clz(earlier) : lastSeparator) + 1;
    if (byteAt(start) === LF) start++;
    const end = block + <usize>ctz(rest);
    if (Bytes.find(start, end, LF) < end || Bytes.find(start, end, CR) < end) return rest;
  }
  return 0;
}
