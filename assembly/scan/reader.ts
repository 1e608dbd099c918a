import { CR, LF, SPACE } from '../ascii';
import { create, Scope } from '../memory/scope';
import { Span } from '../memory/span';

/** The dialect of one file. */
@unmanaged
export class Reader {
  /** The texts that stand for NULL, packed. With none, an empty field is NULL. */
  nullTexts: Span;
  delimiter: u32;
  /** The number of columns; 0 takes every line as it comes, for finding a header. */
  width: u32;
  hasQuotes: bool;
  /** A space after a delimiter is not part of the value. */
  isSpaced: bool;
  /** Rows that the host made from another format: each starts with its line number, and `""` is not NULL. */
  isConverted: bool;

  /** Whether a byte outside quotes is the first of a field's value. */
  @inline startsField(at: usize): bool {
    const before: u32 = load<u8>(at - 1);
    if (before === this.delimiter || before === LF || before === CR) return true;
    return this.isSpaced && before === SPACE && <u32>load<u8>(at - 2) === this.delimiter;
  }
}

export function newReader(
  scope: Scope,
  delimiter: u32,
  width: u32,
  hasQuotes: bool,
  isSpaced: bool,
  isConverted: bool,
  nullTexts: Span,
): Reader {
  const reader = create<Reader>(scope);
  reader.delimiter = delimiter;
  reader.width = width;
  reader.hasQuotes = hasQuotes;
  reader.isSpaced = isSpaced;
  reader.isConverted = isConverted;
  reader.nullTexts = nullTexts;
  return reader;
}
