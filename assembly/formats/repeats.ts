// Spares the host from decoding a value twice. The slots are a direct-mapped cache of the bytes of values, and the host
// keeps the decoded value of each slot. Both go through the rows in order, so they agree even when a slot changes hands
// within a batch. At the start every slot holds NULL.
import { BATCH_ROWS, REPEAT_SLOT_BYTES } from '../constants';
import { GOLDEN_RATIO, leadingMask, lengthOf, Span, startOf, VECTOR_BYTES } from '../memory/span';

const SLOTS_OF_ROWS = memory.data(BATCH_ROWS * 4, 16);

@unmanaged
export class Repeats {
  slots: usize;
  slotCount: u32;

  /** Whether the host has the cell's value already. From now on it has. */
  @inline holds(cell: Span, row: u32): bool {
    let slot = this.slotCount;
    let isRepeat = false;
    if (lengthOf(cell) <= <u32>REPEAT_SLOT_BYTES) {
      // Inverted and then padded with zeros. No cell has the byte 0xff, so this also tells its length.
      const kept = leadingMask(lengthOf(cell));
      const low = v128.andnot(v128.load(kept), v128.load(startOf(cell)));
      const high = v128.andnot(v128.load(kept, VECTOR_BYTES), v128.load(startOf(cell), VECTOR_BYTES));
      const words = i64x2.add(low, i32x4.shuffle(high, high, 1, 2, 3, 0));
      const first = <u64>i64x2.extract_lane(words, 0) * GOLDEN_RATIO;
      const hash = (rotl(first, 32) ^ i64x2.extract_lane(words, 1)) * GOLDEN_RATIO;
      slot = <u32>(((hash >> 32) * slot) >> 32);
      const held = this.slots + slot * REPEAT_SLOT_BYTES;
      isRepeat = !v128.any_true(v128.or(v128.xor(low, v128.load(held)), v128.xor(high, v128.load(held, VECTOR_BYTES))));
      if (!isRepeat) {
        v128.store(held, low);
        v128.store(held, high, VECTOR_BYTES);
      }
    }
    store<u32>(SLOTS_OF_ROWS + row * 4, isRepeat ? slot : ~slot);
    return isRepeat;
  }
}

/**
 * A word for each row that was last gathered: for a repeat its slot, and otherwise the complement of the slot that it
 * now takes. Long values take slot `slotCount`, which never repeats.
 */
export function slotsOfRows(): usize {
  return SLOTS_OF_ROWS;
}
