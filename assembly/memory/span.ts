// A span is a stretch of memory in one register: its start in the low half, its length in the high half.
// These routines work on whole vectors, so they read, and `copy` writes, a little past the end.

export type Span = u64;

export const VECTOR_BYTES: u32 = 16;
/** An odd multiplier that spreads bits, for hashes that need no seed. */
export const GOLDEN_RATIO: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;
/** `copy` moves two vectors at a step: most cells then take one step, and the loop is predictable. */
export const COPY_SLACK: u32 = 2 * VECTOR_BYTES;
export const NO_BYTES: Span = 0;
/** Two vectors of set bytes, then two of clear ones. */
const LEADING_BYTES = memory.data<i64>([-1, -1, -1, -1, 0, 0, 0, 0]);
const SPLAT_SOURCE = memory.data(4, 4);

export function spanOf(start: usize, length: u32): Span {
  return <u64>start | ((<u64>length) << 32);
}

export function spanBetween(start: usize, end: usize): Span {
  return spanOf(start, <u32>(end - start));
}

export function startOf(span: Span): usize {
  return <usize>span;
}

export function lengthOf(span: Span): u32 {
  return <u32>(span >> 32);
}

export function endOf(span: Span): usize {
  return startOf(span) + lengthOf(span);
}

/** A byte in every lane. V8 builds a plain splat anew in each turn of a loop, but keeps a loaded one in a register. */
export function lanesOf(byte: u32): v128 {
  store<u32>(SPLAT_SOURCE, byte);
  return v128.load8_splat(SPLAT_SOURCE);
}

/** The address of a mask that keeps the first `length` bytes of up to two vectors. */
export function leadingMask(length: u32): usize {
  return LEADING_BYTES + 2 * VECTOR_BYTES - length;
}

/** The first lane that is set, or 16. */
export function firstLane(lanes: v128): u32 {
  return ctz(i8x16.bitmask(lanes) | (1 << VECTOR_BYTES));
}

// Biome cannot parse a decorator on a free function, and these must be inlined.
// biome-ignore lint/complexity/noStaticOnlyClass: see above
export class Bytes {
  /** Gives the end of the copy. */
  @inline static copy(target: usize, source: usize, length: u32): usize {
    let done: u32 = 0;
    do {
      v128.store(target + done, v128.load(source + done));
      v128.store(target + done, v128.load(source + done, VECTOR_BYTES), VECTOR_BYTES);
      done += COPY_SLACK;
    } while (done < length);
    return target + length;
  }

  /** The number of leading bytes that are the same; `length` or more if all are. */
  @inline static sharedPrefix(left: usize, right: usize, length: u32): u32 {
    let same = firstLane(i8x16.ne(v128.load(left), v128.load(right)));
    if (length <= VECTOR_BYTES) return same;
    for (let done = VECTOR_BYTES; done < length; done += VECTOR_BYTES) {
      if (same < done) break;
      same += firstLane(i8x16.ne(v128.load(left + done), v128.load(right + done)));
    }
    return same;
  }

  @inline static equal(left: Span, right: Span): bool {
    const length = lengthOf(left);
    return length === lengthOf(right) && Bytes.sharedPrefix(startOf(left), startOf(right), length) >= length;
  }

  @inline static isBefore(left: Span, right: Span): bool {
    const length = min(lengthOf(left), lengthOf(right));
    const same = Bytes.sharedPrefix(startOf(left), startOf(right), length);
    if (same >= length) return lengthOf(left) < lengthOf(right);
    return load<u8>(startOf(left) + same) < load<u8>(startOf(right) + same);
  }

  /** The first address of a byte, or `end`. */
  @inline static find(start: usize, end: usize, byte: u32): usize {
    const wanted = i8x16.splat(<i8>byte);
    let at = start;
    let passed: u32;
    do {
      passed = firstLane(i8x16.eq(v128.load(at), wanted));
      at += passed;
    } while (<u32>(passed === VECTOR_BYTES) & <u32>(at < end));
    return min(at, end);
  }
}
