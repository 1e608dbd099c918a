// Most keys are one field that is canonical as it stands, or after lower-casing ASCII. This loop does just those, and
// lists the others for the general one. It makes no calls, which lets V8 keep its values in registers.
import { CELL_MARK, COLUMN_FIELD } from '../../src/kernel/constants';
import { byteAt, QUOTE, UPPER_A, ZERO } from '../ascii';
import { LETTERS } from '../key/fold';
import { Buffer } from '../memory/buffer';
import { Bytes, firstLane, lanesOf, spanOf, VECTOR_BYTES } from '../memory/span';
import { Row } from '../scan/batch';
import { Reader } from '../scan/reader';
import { probeAt } from '../table/probe';
import { KeyPart } from './keys';

/** No more than the digits that a number may have. */
const LONGEST_KEY: u32 = 120;

const keys = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

export function hasQuickKeys(key: KeyPart, reader: Reader): bool {
  if (key.next || key.column.kind !== COLUMN_FIELD) return false;
  return key.form.plainRange !== 0 && !reader.isSpaced && !reader.nullTexts;
}

/** Fills the probe of each row that it can. Puts the indexes of the rest in `leftOver`, and gives their number. */
export function buildQuickKeys(key: KeyPart, hasQuotes: bool, rows: usize, rowCount: u32, leftOver: usize): u32 {
  const form = key.form;
  const index = key.column.index;
  const lowest = lanesOf(form.plainLowest);
  const range = lanesOf(form.plainRange);
  const caseBits = lanesOf(form.caseBit);
  const upperA = lanesOf(UPPER_A);
  const letters = lanesOf(LETTERS);
  const lowestEdge = form.lowestEdge;
  const barredFirst: u32 = form.dropsZeros ? ZERO : CELL_MARK;
  let at = keys.room(rowCount * (LONGEST_KEY + 1));
  let leftCount: u32 = 0;

  for (let i: u32 = 0; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    store<u32>(leftOver + leftCount++ * 4, i);
    if (index >= row.fieldCount) continue;
    let start = index ? row.endOfField(index - 1) + 1 : row.start;
    let end = row.endOfField(index);
    if (byteAt(start) === QUOTE) {
      if (!hasQuotes) continue;
      if (Bytes.find(++start, end, QUOTE) !== --end) continue;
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

    const probe = probeAt(i);
    probe.key = spanOf(at, length + 1);
    probe.row = row;
    probe.hasNull = false;
    at += length + 1;
    leftCount--;
  }
  return leftCount;
}
