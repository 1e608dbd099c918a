// An exact sum of decimals. Each digit is added to a counter of its own, and the carries are made once, at the end.
import { byteAt, MINUS, POINT, skipDigits, ZERO } from '../ascii';
import { Buffer } from '../memory/buffer';
import { endOf, Span, startOf } from '../memory/span';

/** A number has at most 120 whole digits, and a sum of 2^32 numbers has ten more. */
const WHOLE_DIGITS = 132;
export const MOST_SCALE = 256;
const COUNTERS = memory.data((MOST_SCALE + WHOLE_DIGITS) * 8, 16);

/** The counters in use are those for 10^-scale up to 10^(width - 1). */
@unmanaged
class Extent {
  scale: i32;
  width: i32;
}

const used = changetype<Extent>(memory.data(offsetof<Extent>(), 4));

function counterOf(power: i32): usize {
  return COUNTERS + (MOST_SCALE + power) * 8;
}

export function clearSum(): void {
  for (let power = -used.scale; power < used.width; power++) store<i64>(counterOf(power), 0);
  used.scale = 0;
  used.width = 1;
}

/** Takes a canonical number, and the digits after the point that it was written with. */
export function addToSum(number: Span, writtenScale: i32): void {
  const isNegative = byteAt(startOf(number)) === MINUS;
  const start = startOf(number) + <usize>isNegative;
  let power = <i32>(skipDigits(start, endOf(number)) - start);
  used.width = max(used.width, power);
  for (let at = start; at < endOf(number); at++) {
    if (byteAt(at) === POINT) continue;
    const digit = <i64>(byteAt(at) - ZERO);
    power--;
    store<i64>(counterOf(power), load<i64>(counterOf(power)) + (isNegative ? -digit : digit));
  }
  used.scale = max(used.scale, max(writtenScale, -power));
}

/** Leaves a digit in each counter but for the highest, which keeps the sign. */
function carry(): void {
  for (let power = -used.scale; power < used.width; power++) {
    const value = load<i64>(counterOf(power));
    if (power === used.width - 1 && value < 10) return;
    const digit = ((value % 10) + 10) % 10;
    store<i64>(counterOf(power), digit);
    store<i64>(counterOf(power + 1), load<i64>(counterOf(power + 1)) + (value - digit) / 10);
    if (power === used.width - 1) used.width++;
  }
}

export function appendSum(output: Buffer): void {
  carry();
  if (load<i64>(counterOf(used.width - 1)) < 0) {
    output.appendByte(MINUS);
    for (let power = -used.scale; power < used.width; power++)
      store<i64>(counterOf(power), -load<i64>(counterOf(power)));
    carry();
  }
  let highest = used.width - 1;
  while (highest > 0 && !load<i64>(counterOf(highest))) highest--;
  for (let power = highest; power >= -used.scale; power--) {
    if (power === -1) output.appendByte(POINT);
    output.appendByte(ZERO + <u32>load<i64>(counterOf(power)));
  }
}
