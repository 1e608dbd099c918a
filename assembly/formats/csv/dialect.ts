import { CR, LF, SPACE } from '../../ascii';

/** How one file of delimited text is written. */
@unmanaged
export class Dialect {
  delimiter: u32;
  /** The number of columns; 0 takes every line as it comes, for finding a header. */
  width: u32;
  hasQuotes: bool;
  /** A space after a delimiter is not part of the value. */
  isSpaced: bool;

  /** It has no branch, since the CPU cannot predict which byte stands at the edge of a block. */
  @inline isBoundary(byte: u32): bool {
    return <bool>(<u32>(byte === this.delimiter) | <u32>(byte === LF) | <u32>(byte === CR));
  }

  /** Whether a byte outside quotes is the first of a field's value. */
  @inline startsField(at: usize): bool {
    const before: u32 = load<u8>(at - 1);
    if (this.isBoundary(before)) return true;
    return this.isSpaced && before === SPACE && <u32>load<u8>(at - 2) === this.delimiter;
  }
}
