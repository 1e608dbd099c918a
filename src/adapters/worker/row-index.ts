// Where the rows of a text output lie. A writer hands on whole rows, so each write is a block that can be read alone,
// and the output need not be scanned.
import type { RowListener, TextLayout } from '../../io/sink.ts';

export interface Block {
  start: number;
  end: number;
  rowsBefore: number;
  missesBefore: number;
  /** A bit for each row, set for a kept miss. */
  missBits: Uint8Array;
}

export interface RowIndex {
  layout?: TextLayout;
  blocks: Block[];
  rows: number;
  misses: number;
}

const FIRST_BITS_BYTES = 1 << 10;

export class RowIndexer implements RowListener {
  readonly index: RowIndex = { blocks: [], rows: 0, misses: 0 };
  #size = 0;
  #rows = 0;
  #misses = 0;
  #bits = new Uint8Array(FIRST_BITS_BYTES);

  start(layout: TextLayout): void {
    this.index.layout = layout;
  }

  add(missed: Uint8Array): void {
    const first = this.#rows;
    this.#rows += missed.length;
    if (this.#rows > this.#bits.length * 8) {
      const larger = new Uint8Array(this.#rows >> 2);
      larger.set(this.#bits);
      this.#bits = larger;
    }
    const bits = this.#bits;
    let misses = 0;
    // Without a branch, since misses come at random.
    for (let at = 0; at < missed.length; at++) {
      bits[(first + at) >> 3] |= missed[at] << ((first + at) & 7);
      misses += missed[at];
    }
    this.#misses += misses;
  }

  endBlock(bytes: number): void {
    const { index } = this;
    const start = this.#size;
    this.#size += bytes;
    if (this.#rows === 0) return;
    const missBits = this.#bits.slice(0, this.#misses > 0 ? (this.#rows + 7) >> 3 : 0);
    index.blocks.push({ start, end: this.#size, rowsBefore: index.rows, missesBefore: index.misses, missBits });
    index.rows += this.#rows;
    index.misses += this.#misses;
    this.#bits.fill(0);
    this.#rows = this.#misses = 0;
  }
}
