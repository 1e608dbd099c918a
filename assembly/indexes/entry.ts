import { ENTRY_DUPLICATE, ENTRY_HEADER_BYTES } from '../constants';
import { Span, spanOf } from '../memory/span';

/**
 * Entries lie in chunks. A chunk ends with a header that has this key length, and the address of the next chunk's first
 * entry, or 0, as its `valuesLength`.
 */
export const JUMP: u32 = u32.MAX_VALUE;

/**
 * One reference row. Its key, its values and, where folding changed it, its key as written follow the header as
 * packed lists, so a match usually costs one cache line.
 */
@unmanaged
export class Entry {
  keyLength: u32;
  valuesLength: u32;
  originalLengthAndFlags: u32;
  /** Of the row in its file. A table of anything else uses word.ts instead. */
  line: u32;

  @inline get keyStart(): usize {
    return changetype<usize>(this) + ENTRY_HEADER_BYTES;
  }

  @inline get valuesStart(): usize {
    return this.keyStart + this.keyLength;
  }

  @inline get originalLength(): u32 {
    return this.originalLengthAndFlags & ~ENTRY_DUPLICATE;
  }

  @inline get key(): Span {
    return spanOf(this.keyStart, this.keyLength);
  }

  @inline get values(): Span {
    return spanOf(this.valuesStart, this.valuesLength);
  }

  /** The key as written, and then the bounds of a range. */
  @inline get original(): Span {
    return this.originalLength ? spanOf(this.valuesStart + this.valuesLength, this.originalLength) : this.key;
  }

  @inline get isDuplicate(): bool {
    return (this.originalLengthAndFlags & ENTRY_DUPLICATE) !== 0;
  }

  @inline get next(): Entry | null {
    const next = changetype<Entry>(this.valuesStart + this.valuesLength + this.originalLength);
    return changetype<Entry | null>(next.keyLength === JUMP ? next.valuesLength : changetype<u32>(next));
  }
}

export function nextEntry(entry: Entry): Entry | null {
  return entry.next;
}

/** This entry or the first after it whose key occurs more than once. */
export function firstDuplicateFrom(start: Entry | null): Entry | null {
  let entry = start;
  while (entry && !entry.isDuplicate) entry = entry.next;
  return entry;
}
