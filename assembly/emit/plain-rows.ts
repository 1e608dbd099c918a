// The usual output row is the input row's own bytes and then the values of each match, none of which needs quotes.
// That is a few vector copies, in which the marks between values become delimiters. The copies have fixed sizes that
// cover most rows, and a miss picks its defaults without a branch, because mispredictions are the main cost here.
import { CELL_MARK, EMPTY_MARK, PIECE_INPUT_ROW, PIECE_VALUES } from '../../src/kernel/constants';
import { Buffer } from '../memory/buffer';
import { Bytes, COPY_SLACK, lanesOf, lengthOf, startOf, VECTOR_BYTES } from '../memory/span';
import { matchesOf } from '../run/column';
import { rowAt } from '../scan/batch';
import { Entry } from '../table/entry';
import { Piece } from './piece';
import { Writer } from './writer';

const ROW_STEP: u32 = 2 * COPY_SLACK;
/** A quote, LF, CR and EMPTY_MARK, each at the place of its low nibble. No byte equals any other entry. */
const SPECIAL_BY_LOW_NIBBLE = memory.data<u8>([1, 0, 0x22, 0, 0, 0, 0, 0, 0, 0, 0x0a, 0, 0, 0x0d, <u8>EMPTY_MARK, 0]);

export function isPlain(pieces: Piece): bool {
  for (let piece = pieces.next; piece; piece = piece!.next) if (piece.kind !== PIECE_VALUES) return false;
  return pieces.kind === PIECE_INPUT_ROW;
}

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse @inline on a free function
class Plain {
  /** Copies one vector, and gives a bit for each byte of it that a plain copy gets wrong. */
  @inline static copyValues(target: usize, source: usize, delimiters: v128, specials: v128): u32 {
    const bytes = v128.load(source);
    v128.store(target, v128.bitselect(delimiters, bytes, i8x16.eq(bytes, i8x16.splat(<i8>CELL_MARK))));
    const isSpecial = i8x16.eq(bytes, i8x16.swizzle(specials, v128.and(bytes, i8x16.splat(0x0f))));
    return i8x16.bitmask(v128.or(isSpecial, i8x16.eq(bytes, delimiters)));
  }
}

/**
 * Writes rows from `first` on, and gives the index of the first that is not plain or may not fit, or `rowCount`.
 * It makes no calls, so that V8 keeps its values in registers.
 */
export function emitPlainRows(
  writer: Writer,
  values: Piece | null,
  output: Buffer,
  width: u32,
  first: u32,
  rowCount: u32,
): u32 {
  const delimiters = lanesOf(writer.delimiter);
  const specials = v128.load(SPECIAL_BY_LOW_NIBBLE);
  const lineEnd = writer.lineEnd;
  const lineEndLength = 1 + <u32>(lineEnd > 0xff);
  if (output.limit - output.end < ROW_STEP) return first;
  const limit = output.limit - ROW_STEP;
  let index = first;
  for (; index < rowCount; index++) {
    const row = rowAt(index);
    const start = row.start;
    const length = <u32>(row.end - start);
    let at = output.end;
    if (row.verdict) break;
    if (row.fieldCount < width) break;
    if (at + length > limit) break;
    Bytes.copy(at, start, 0);
    Bytes.copy(at + COPY_SLACK, start + COPY_SLACK, 0);
    if (length > ROW_STEP) Bytes.copy(at + ROW_STEP, start + ROW_STEP, length - ROW_STEP);
    at += length;

    for (let piece = values; piece; piece = piece!.next) {
      const entry = load<Entry>(matchesOf(piece.lookup) + index * 4);
      const isMatch = changetype<usize>(entry) !== 0;
      let source = select<usize>(entry.valuesStart, startOf(piece.defaults), isMatch);
      let rest = select<u32>(entry.valuesLength, lengthOf(piece.defaults), isMatch);
      if (at + rest > limit) return index;
      while (true) {
        const low = Plain.copyValues(at, source, delimiters, specials);
        const high = Plain.copyValues(at + VECTOR_BYTES, source + VECTOR_BYTES, delimiters, specials);
        const plain = ctz(low | (high << VECTOR_BYTES));
        if (plain >= rest) break;
        if (plain < COPY_SLACK) return index;
        at += COPY_SLACK;
        source += COPY_SLACK;
        rest -= COPY_SLACK;
      }
      at += rest;
    }
    store<u16>(at, lineEnd);
    output.end = at + lineEndLength;
  }
  return index;
}
