import { Column } from '../batch/column';
import { Redirect, Row } from '../batch/row';
import { BATCH_ROWS, CELL_MARK } from '../constants';
import { Probe, probeAt } from '../indexes/probe';
import { Buffer } from '../memory/buffer';
import { NO_BYTES, spanOf } from '../memory/span';
import { Normalizer } from './normalizer';
import { buildCompositeKeys, buildQuickKeys, hasQuickKeys } from './quick-keys';
import { nothingLeft } from './steps';

const LEFT_OVER = memory.data(BATCH_ROWS * 4, 16);
const keys = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** One column of a key. A key is a list of them, and its bytes are the packed list of their canonical forms. */
@unmanaged
export class KeyPart {
  column: Column;
  normalizer: Normalizer;
  /** For a cell that does not parse. With none, such a row misses. */
  onInvalid: Redirect | null;
  nullMisses: bool;
  next: KeyPart | null;
}

/** Appends the key of a probe's row, whose span is then an offset in `keys`. Gives false if the row cannot match. */
function buildKey(key: KeyPart | null, probe: Probe): bool {
  const offset = keys.length;
  let canMatch = true;
  probe.hasNull = false;
  for (let part = key; part; part = part!.next) {
    const cell = part.column.cell(probe.row);
    const mark = keys.reserve(part.normalizer.mostBytesFor(cell));
    store<u8>(mark, CELL_MARK);
    const end = part.normalizer.write(mark + 1, cell);
    if (!end) {
      probe.row.redirect = part.onInvalid;
      return false;
    }
    keys.end = end;
    if (end !== mark + 1) continue;
    probe.hasNull = true;
    if (part.nullMisses || cell === nothingLeft()) canMatch = false;
  }
  probe.key = spanOf(offset, keys.length - offset);
  return canMatch;
}

function withoutDropped(count: u32): u32 {
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    const target = probeAt(kept);
    kept += <u32>(changetype<usize>(probe.row) !== 0);
    target.key = probe.key;
    target.row = probe.row;
    target.hasNull = probe.hasNull;
  }
  return kept;
}

/**
 * Makes a probe for each listed row that can match, in order, and gives their number. A row whose key does not parse
 * is redirected instead. The keys last until the next call.
 */
export function buildKeys(key: KeyPart | null, rows: usize, rowCount: u32): u32 {
  if (!key) {
    for (let i: u32 = 0; i < rowCount; i++) probeAt(i).begin(NO_BYTES, load<Row>(rows + i * 4));
    return rowCount;
  }
  let leftCount: u32 = 0;
  if (hasQuickKeys(key)) leftCount = buildQuickKeys(key, rows, rowCount, LEFT_OVER);
  else
    for (let i = buildCompositeKeys(key, rows, rowCount); i < rowCount; i++) store<u32>(LEFT_OVER + leftCount++ * 4, i);

  keys.clear();
  let hasDropped = false;
  for (let nth: u32 = 0; nth < leftCount; nth++) {
    const index = load<u32>(LEFT_OVER + nth * 4);
    const probe = probeAt(index);
    probe.row = load<Row>(rows + index * 4);
    if (buildKey(key, probe)) continue;
    probe.row = changetype<Row>(0);
    hasDropped = true;
  }
  // The buffer has stopped moving, so the offsets can become addresses.
  for (let nth: u32 = 0; nth < leftCount; nth++) probeAt(load<u32>(LEFT_OVER + nth * 4)).key += keys.start;
  return hasDropped ? withoutDropped(rowCount) : rowCount;
}
