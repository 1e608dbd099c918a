// IPv4 and IPv6 addresses, and blocks of them. An address is 16 bytes, and IPv4 lies in ::ffff:0:0/96.
import { byteAt, CASE_BIT, COLON, isDigit, isHexDigit, LOWER_A, POINT, SLASH, ZERO } from '../ascii';
import { Buffer } from '../memory/buffer';
import { Bytes, endOf, Span, spanBetween, spanOf, startOf, VECTOR_BYTES } from '../memory/span';

const ADDRESS_BYTES: u32 = 16;
const ADDRESS_BITS: u32 = 128;
const IPV4_START: u32 = 12;
/** The last address that was read. */
const ADDRESS = memory.data(2 * ADDRESS_BYTES, 16);
const IPV4_PREFIX = memory.data<u8>([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0, 0, 0, 0]);
/** Of an address that is written as an integer. */
const MOST_DIGITS: usize = 39;
const NO_GAP: u32 = u32.MAX_VALUE;

/** The first byte of a sortable address. Those of IPv4 can then be short. */
const BELOW_IPV4: u32 = 1;
const IPV4: u32 = 2;
const ABOVE_IPV4: u32 = 3;

/** How many leading bits the last block that was read fixes. */
let prefixBits: u32 = 0;

/** A leading zero is refused, since some programs read it as octal. No branch depends on the lengths of the parts. */
function readIpv4(start: usize, end: usize, target: usize): bool {
  const length = <u32>(end - start);
  if (length >= VECTOR_BYTES) return false;
  const bytes = v128.load(start);
  const inText = ((<u32>1) << length) - 1;
  const points = i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(<i8>POINT))) & inText;
  const digits = i8x16.bitmask(i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(<i8>ZERO)), i8x16.splat(10))) & inText;
  if (<u32>(points | digits) !== inText || popcnt(points) !== 3) return false;
  let address: u32 = 0;
  let faults: u32 = 0;
  for (let ends: u32 = points | (inText + 1), at: u32 = 0; ends; ends &= ends - 1) {
    const count = ctz(ends) - at;
    const word = load<u32>(start + at) & 0x0f0f0f0f;
    // The units go to the highest byte.
    const placed = word << (32 - 8 * count);
    const value = ((placed >> 8) & 0xff) * 100 + ((placed >> 16) & 0xff) * 10 + (placed >> 24);
    faults |= <u32>(count - 1 > 2) | (value >> 8) | (<u32>(count > 1) & <u32>((word & 0xff) === 0));
    address = (address << 8) | value;
    at += count + 1;
  }
  store<u32>(target, bswap(address));
  return !faults;
}

function readIpv6(start: usize, end: usize): bool {
  let at = start;
  let length: u32 = 0;
  let gap = NO_GAP;
  if (byteAt(at) === COLON && (byteAt(++at) !== COLON || at >= end)) return false;
  while (at < end && length <= ADDRESS_BYTES) {
    if (byteAt(at) === COLON) {
      if (gap !== NO_GAP) return false;
      gap = length;
      at++;
      continue;
    }
    const first = at;
    let group: u32 = 0;
    for (; at < end && at < first + 4 && isHexDigit(byteAt(at)); at++) {
      group = (group << 4) | (isDigit(byteAt(at)) ? byteAt(at) - ZERO : (byteAt(at) | CASE_BIT) - LOWER_A + 10);
    }
    if (at < end && byteAt(at) === POINT) {
      if (!readIpv4(first, end, ADDRESS + length)) return false;
      length += 4;
      break;
    }
    if (at === first || (at < end && (byteAt(at++) !== COLON || at === end))) return false;
    store<u16>(ADDRESS + length, bswap<u16>(<u16>group));
    length += 2;
  }
  if (gap === NO_GAP) return length === ADDRESS_BYTES;
  if (length >= ADDRESS_BYTES) return false;
  memory.copy(ADDRESS + gap + ADDRESS_BYTES - length, ADDRESS + gap, length - gap);
  memory.fill(ADDRESS + gap, 0, ADDRESS_BYTES - length);
  return true;
}

export function readAddress(text: Span): bool {
  v128.store(ADDRESS, v128.load(IPV4_PREFIX));
  prefixBits = ADDRESS_BITS;
  return readIpv4(startOf(text), endOf(text), ADDRESS + IPV4_START) || readIpv6(startOf(text), endOf(text));
}

/** An address that is written as an integer, as in many tables of countries. One of up to 32 bits is IPv4. */
export function readAddressNumber(text: Span): bool {
  v128.store(ADDRESS, i8x16.splat(0));
  for (let at = startOf(text); at < endOf(text); at++) {
    if (!isDigit(byteAt(at))) return false;
    let carry = byteAt(at) - ZERO;
    for (let byte = ADDRESS + ADDRESS_BYTES - 1; byte >= ADDRESS; byte--) {
      carry += byteAt(byte) * 10;
      store<u8>(byte, carry);
      carry >>= 8;
    }
    if (carry) return false;
  }
  if (!load<u64>(ADDRESS) && !load<u32>(ADDRESS, 8)) memory.copy(ADDRESS, IPV4_PREFIX, IPV4_START);
  return true;
}

/** The last address that was read, as a decimal integer. The address itself is used up. Gives the end of the digits. */
export function writeAddressNumber(target: usize, isIpv4Short: bool): usize {
  const isShort = isIpv4Short && Bytes.sharedPrefix(ADDRESS, IPV4_PREFIX, IPV4_START) >= IPV4_START;
  const digitsEnd = target + MOST_DIGITS;
  let first = digitsEnd;
  for (let isLeft = true; isLeft; ) {
    // One long division by ten, a word at a step.
    let rest: u64 = 0;
    isLeft = false;
    for (let word = ADDRESS + <usize>isShort * IPV4_START; word < ADDRESS + ADDRESS_BYTES; word += 4) {
      rest = (rest << 32) | bswap(load<u32>(word));
      store<u32>(word, bswap(<u32>(rest / 10)));
      if (rest >= 10) isLeft = true;
      rest %= 10;
    }
    store<u8>(--first, ZERO + <u32>rest);
  }
  memory.copy(target, first, digitsEnd - first);
  return target + digitsEnd - first;
}

function hostBitsOf(index: u32): u32 {
  return 0xff >> min<u32>(8, prefixBits - min(prefixBits, 8 * index));
}

/** An address, or a block such as 10.1.0.0/16. One that has bits set past its prefix may be a slip, and is refused. */
export function readBlock(text: Span): bool {
  const end = endOf(text);
  const slash = Bytes.find(startOf(text), end, SLASH);
  if (!readAddress(spanBetween(startOf(text), slash))) return false;
  if (slash === end) return true;
  let bits: u32 = 0;
  for (let at = slash + 1; at < end; at++) {
    if (!isDigit(byteAt(at)) || bits > ADDRESS_BITS) return false;
    bits = bits * 10 + byteAt(at) - ZERO;
  }
  prefixBits = bits + (Bytes.find(startOf(text), slash, COLON) < slash ? 0 : 8 * IPV4_START);
  for (let index: u32 = 0; index < ADDRESS_BYTES; index++)
    if (byteAt(ADDRESS + index) & hostBitsOf(index)) return false;
  return slash + 1 < end && prefixBits <= ADDRESS_BITS;
}

export function moveToEndOfBlock(): void {
  for (let index: u32 = 0; index < ADDRESS_BYTES; index++) {
    store<u8>(ADDRESS + index, byteAt(ADDRESS + index) | hostBitsOf(index));
  }
}

/** The last address that was read, in full: eight groups of four digits. Gives their end. */
export function writeAddress(target: usize): usize {
  let at = target;
  for (let nibble: u32 = 0; nibble < 2 * ADDRESS_BYTES; nibble++) {
    if (nibble && nibble % 4 === 0) store<u8>(at++, COLON);
    const digit = (byteAt(ADDRESS + (nibble >> 1)) >> (nibble & 1 ? 0 : 4)) & 0x0f;
    store<u8>(at++, digit + (digit < 10 ? ZERO : LOWER_A - 10));
  }
  return at;
}

/** The last address that was read, as bytes that sort as addresses do. */
export function appendSortableAddress(buffer: Buffer): void {
  const same = Bytes.sharedPrefix(ADDRESS, IPV4_PREFIX, IPV4_START);
  const skipped = same >= IPV4_START ? IPV4_START : 0;
  buffer.appendByte(skipped ? IPV4 : byteAt(ADDRESS + same) < byteAt(IPV4_PREFIX + same) ? BELOW_IPV4 : ABOVE_IPV4);
  buffer.append(spanOf(ADDRESS + skipped, ADDRESS_BYTES - skipped));
}
