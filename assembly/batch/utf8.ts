// Checks UTF-8 in place, 16 bytes at a step, by the method of Keiser and Lemire (2021): every malformed pair of bytes
// shows in three nibbles (both of the first byte, the high one of the second), each looked up in a table of the
// faults that it allows. A fault is real when all three allow it.
import { firstLane, lanesOf, VECTOR_BYTES } from '../memory/span';

const CUT_SHORT: i8 = 1;
const STRAY_TAIL: i8 = 2;
const OVERLONG_3: i8 = 4;
const TOO_LARGE: i8 = 8;
const SURROGATE: i8 = 16;
const OVERLONG_2: i8 = 32;
/** F0 8x is overlong and F5 8x and up are too large; they can share a bit. */
const BAD_4: i8 = 64;
/** Not a fault by itself: it must occur exactly in the third and fourth bytes of a character. */
const TWO_TAILS: i8 = -128;

const ANY_LOW: i8 = CUT_SHORT | STRAY_TAIL | TWO_TAILS;
const HIGH_LEAD: i8 = ANY_LOW | TOO_LARGE | BAD_4;
const ANY_TAIL: i8 = STRAY_TAIL | OVERLONG_2 | TWO_TAILS;

// biome-ignore format: a table of 16 nibbles
const BY_FIRST_HIGH = memory.data<i8>([
  STRAY_TAIL, STRAY_TAIL, STRAY_TAIL, STRAY_TAIL, STRAY_TAIL, STRAY_TAIL, STRAY_TAIL, STRAY_TAIL,
  TWO_TAILS, TWO_TAILS, TWO_TAILS, TWO_TAILS,
  CUT_SHORT | OVERLONG_2, CUT_SHORT, CUT_SHORT | OVERLONG_3 | SURROGATE, CUT_SHORT | TOO_LARGE | BAD_4,
]);
// biome-ignore format: a table of 16 nibbles
const BY_FIRST_LOW = memory.data<i8>([
  ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_4, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
  ANY_LOW | TOO_LARGE, HIGH_LEAD, HIGH_LEAD, HIGH_LEAD,
  HIGH_LEAD, HIGH_LEAD, HIGH_LEAD, HIGH_LEAD,
  HIGH_LEAD, HIGH_LEAD | SURROGATE, HIGH_LEAD, HIGH_LEAD,
]);
// biome-ignore format: a table of 16 nibbles
const BY_SECOND_HIGH = memory.data<i8>([
  CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
  ANY_TAIL | OVERLONG_3 | BAD_4, ANY_TAIL | OVERLONG_3 | TOO_LARGE,
  ANY_TAIL | SURROGATE | TOO_LARGE, ANY_TAIL | SURROGATE | TOO_LARGE,
  CUT_SHORT, CUT_SHORT, CUT_SHORT, CUT_SHORT,
]);

const LONGEST_LOOKBACK = 3;
const STRIDE_BYTES: u32 = 4 * VECTOR_BYTES;

function isAsciiStride(at: usize): bool {
  const low = v128.or(v128.load(at - LONGEST_LOOKBACK), v128.or(v128.load(at), v128.load(at, 16)));
  return i8x16.bitmask(v128.or(low, v128.or(v128.load(at, 32), v128.load(at, 48)))) === 0;
}

/** Where the first fault shows, or at least `end`. A character cut short shows at the byte after it. */
export function firstMalformed(start: usize, end: usize): usize {
  const byFirstHigh = v128.load(BY_FIRST_HIGH);
  const byFirstLow = v128.load(BY_FIRST_LOW);
  const bySecondHigh = v128.load(BY_SECOND_HIGH);
  const nibble = lanesOf(0x0f);
  const highBit = lanesOf(TWO_TAILS);
  // A byte must continue a character if the byte two back is E0 or more, or the byte three back is F0 or more.
  // Subtracting these constants leaves the high bit set in just those cases.
  const belowThird = lanesOf(0xe0 - 0x80);
  const belowFourth = lanesOf(0xf0 - 0x80);
  for (let stride = start; stride < end; stride += STRIDE_BYTES) {
    if (isAsciiStride(stride)) continue;
    for (let at = stride; at < stride + STRIDE_BYTES; at += VECTOR_BYTES) {
      const first = v128.load(at - 1);
      // A shift of bytes is several instructions on x86, and one of 16-bit lanes is one.
      const allowedByFirst = v128.and(
        i8x16.swizzle(byFirstHigh, v128.and(i16x8.shr_u(first, 4), nibble)),
        i8x16.swizzle(byFirstLow, v128.and(first, nibble)),
      );
      const allowedBySecond = i8x16.swizzle(bySecondHigh, v128.and(i16x8.shr_u(v128.load(at), 4), nibble));
      const isThird = i8x16.sub_sat_u(v128.load(at - 2), belowThird);
      const isFourth = i8x16.sub_sat_u(v128.load(at - 3), belowFourth);
      const faults = v128.xor(v128.and(allowedByFirst, allowedBySecond), v128.and(v128.or(isThird, isFourth), highBit));
      if (v128.any_true(faults)) return at + firstLane(i8x16.ne(faults, i8x16.splat(0)));
    }
  }
  return end;
}
