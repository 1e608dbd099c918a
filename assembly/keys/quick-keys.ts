// Most keys are one field that is canonical as it stands, or after lower-casing ASCII. This loop does just those, and
// lists the others for the general one. It makes no calls, which lets V8 keep its values in registers.
import { BACKSLASH, byteAt, isDigit, QUOTE, UPPER_A, ZERO } from '../ascii';
import { Row } from '../batch/row';
import { CELL_MARK, COLUMN_FIELD, COLUMN_MEMBER, COLUMN_VECTOR, LITERAL_MARK } from '../constants';
import { probeAt } from '../indexes/probe';
import { Buffer } from '../memory/buffer';
import {
  Bytes,
  COPY_SLACK,
  endOf,
  firstLane,
  lanesOf,
  spanBetween,
  spanOf,
  startOf,
  VECTOR_BYTES,
} from '../memory/span';
import { LETTERS } from './fold';
import { KeyPart } from './keys';

/** No more than the digits that a number may have. */
const LONGEST_KEY: u32 = 120;

const keys = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

export function hasQuickKeys(key: KeyPart): bool {
  const column = key.column;
  if (key.next || key.normalizer.plainRange === 0 || column.nullTexts) return false;
  if (column.kind === COLUMN_FIELD) return !column.dialect.isSpaced;
  return column.kind === COLUMN_VECTOR || column.kind === COLUMN_MEMBER;
}

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse @inline on a free function
class Strict {
  /** Copies a field without quotes as a part of a key. Gives the end of the copy, or 0 for any other field. */
  @inline static copyField(target: usize, row: Row, index: u32, longest: u32): usize {
    if (index >= row.fieldCount) return 0;
    const start = index ? row.endOfField(index - 1) + 1 : row.start;
    const length = <u32>(row.endOfField(index) - start);
    if (length > longest || byteAt(start) === QUOTE || !length) return 0;
    store<u8>(target, CELL_MARK);
    return Bytes.copy(target + 1, start, length);
  }
}

/**
 * The commonest case has a loop of its own: a field without quotes, compared as it stands. Gives the index of the
 * first row that has none.
 */
function buildStrictKeys(index: u32, rows: usize, rowCount: u32): u32 {
  let at = keys.end;
  let i: u32 = 0;
  for (; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    const end = Strict.copyField(at, row, index, LONGEST_KEY);
    if (!end) break;
    probeAt(i).begin(spanBetween(at, end), row);
    at = end;
  }
  keys.end = at;
  return i;
}

function isStrictField(part: KeyPart): bool {
  const column = part.column;
  return column.kind === COLUMN_FIELD && part.normalizer.isStrict && !column.nullTexts && !column.dialect.isSpaced;
}

/** The same for a key of several such fields. */
export function buildCompositeKeys(key: KeyPart | null, rows: usize, rowCount: u32): u32 {
  let partCount: u32 = 0;
  for (let part = key; part; part = part!.next, partCount++) if (!isStrictField(part)) return 0;
  keys.clear();
  let at = keys.reserve(rowCount * partCount * (COPY_SLACK + 1));
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    const keyStart = at;
    for (let part = key; part; part = part!.next) {
      at = Strict.copyField(at, row, part.column.index, COPY_SLACK);
      if (!at) return i;
    }
    probeAt(i).begin(spanBetween(keyStart, at), row);
  }
  return rowCount;
}

function buildPlainKeys(key: KeyPart, rows: usize, first: u32, rowCount: u32, leftOver: usize): u32 {
  const kind = key.column.kind;
  const hasQuotes = kind === COLUMN_FIELD && key.column.dialect.hasQuotes;
  const normalizer = key.normalizer;
  const index = key.column.index;
  const lowest = lanesOf(normalizer.plainLowest);
  const range = lanesOf(normalizer.plainRange);
  const caseBits = lanesOf(normalizer.caseBit);
  const upperA = lanesOf(UPPER_A);
  const letters = lanesOf(LETTERS);
  const lowestEdge = normalizer.lowestEdge;
  const barredFirst: u32 = normalizer.dropsZeros ? ZERO : CELL_MARK;
  let at = keys.end;
  let leftCount: u32 = 0;

  for (let i = first; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    store<u32>(leftOver + leftCount++ * 4, i);
    let start: usize;
    let end: usize;
    if (kind === COLUMN_FIELD) {
      if (index >= row.fieldCount) continue;
      start = index ? row.endOfField(index - 1) + 1 : row.start;
      end = row.endOfField(index);
      if (byteAt(start) === QUOTE) {
        if (!hasQuotes) continue;
        if (Bytes.find(++start, end, QUOTE) !== --end) continue;
      }
    } else {
      start = startOf(row.slot(index));
      end = endOf(row.slot(index));
      if (byteAt(start) >= <u32>LITERAL_MARK) continue;
      if (kind === COLUMN_MEMBER && !isDigit(byteAt(start))) {
        if (byteAt(start) !== QUOTE) continue;
        if (Bytes.find(++start, --end, BACKSLASH) !== end) continue;
      }
    }
    const length = <u32>(end - start);
    if (length - 1 >= LONGEST_KEY) continue;
    if (byteAt(start) === barredFirst) continue;
    if (min(byteAt(start), byteAt(end - 1)) < lowestEdge) continue;

    store<u8>(at, CELL_MARK);
    let done: u32 = 0;
    let plain: u32 = 0;
    do {
      const bytes = v128.load(start + done);
      const isUpper = i8x16.lt_u(i8x16.sub(bytes, upperA), letters);
      v128.store(at + done, v128.or(bytes, v128.and(isUpper, caseBits)), 1);
      plain += firstLane(i8x16.gt_u(i8x16.sub(bytes, lowest), range));
      done += VECTOR_BYTES;
    } while (done < length && plain === done);
    if (plain < length) continue;

    probeAt(i).begin(spanOf(at, length + 1), row);
    at += length + 1;
    leftCount--;
  }
  return leftCount;
}

/** Fills the probe of each row that it can. Puts the indexes of the rest in `leftOver`, and gives their number. */
export function buildQuickKeys(key: KeyPart, rows: usize, rowCount: u32, leftOver: usize): u32 {
  keys.clear();
  keys.reserve(rowCount * (LONGEST_KEY + 1));
  const done = isStrictField(key) ? buildStrictKeys(key.column.index, rows, rowCount) : 0;
  return done < rowCount ? buildPlainKeys(key, rows, done, rowCount, leftOver) : 0;
}
