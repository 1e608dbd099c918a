import { allocate, release } from './heap';
import { Bytes, COPY_SLACK, lengthOf, Span, spanOf, startOf } from './span';

const SMALLEST_CAPACITY: u32 = 4096;

/** Bytes that grow at the end. Growing moves them, so keep offsets and not addresses. */
@unmanaged
export class Buffer {
  start: usize;
  end: usize;
  limit: usize;

  @inline get length(): u32 {
    return <u32>(this.end - this.start);
  }

  @inline get contents(): Span {
    return spanOf(this.start, this.length);
  }

  /** Where to write up to `length` bytes, with slack for a vector store. The caller then sets `end`. */
  @inline room(length: u32): usize {
    if (this.limit - this.end < length + COPY_SLACK) this.grow(length + COPY_SLACK);
    return this.end;
  }

  /** Like `room`, for a caller that counts the bytes in use itself. */
  @inline roomAfter(used: u32, length: u32): usize {
    if (this.limit - this.start < used + length + COPY_SLACK) {
      this.end = this.start + used;
      this.grow(length + COPY_SLACK);
    }
    return this.start + used;
  }

  @inline append(bytes: Span): void {
    this.end = Bytes.copy(this.room(lengthOf(bytes)), startOf(bytes), lengthOf(bytes));
  }

  @inline appendByte(byte: u32): void {
    store<u8>(this.room(1), byte);
    this.end++;
  }

  @inline clear(): void {
    this.end = this.start;
  }

  grow(extra: u32): void {
    const length = this.length;
    const capacity = max(SMALLEST_CAPACITY, length + max(extra, length));
    const start = allocate(capacity);
    memory.copy(start, this.start, length);
    release(this.start);
    this.start = start;
    this.end = start + length;
    this.limit = start + capacity;
  }
}
