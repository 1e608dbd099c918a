import { BATCH_ROWS, CELL_MARK } from '../../src/kernel/constants';
import { Form } from '../key/form';
import { Buffer } from '../memory/buffer';
import { create, Scope } from '../memory/scope';
import { spanOf } from '../memory/span';
import { Row } from '../scan/batch';
import { Reader } from '../scan/reader';
import { Probe, probeAt } from '../table/probe';
import { Column } from './column';
import { buildQuickKeys, hasQuickKeys } from './quick-keys';

const LEFT_OVER = memory.data(BATCH_ROWS * 4, 16);
const keys = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** One column of a key. A key is a list of them, and its bytes are the packed list of their canonical forms. */
@unmanaged
export class KeyPart {
  column: Column;
  form: Form;
  /** The Verdict for a cell that does not parse. */
  onInvalid: usize;
  nullMisses: bool;
  next: KeyPart | null;
}

export function newKeyPart(
  scope: Scope,
  column: Column,
  form: Form,
  onInvalid: usize,
  nullMisses: bool,
  next: KeyPart | null,
): KeyPart {
  const part = create<KeyPart>(scope);
  part.column = column;
  part.form = form;
  part.onInvalid = onInvalid;
  part.nullMisses = nullMisses;
  part.next = next;
  return part;
}

/** Appends the key of a probe's row, whose span is then an offset in `keys`. Gives false if the row cannot match. */
function buildKey(key: KeyPart | null, reader: Reader, probe: Probe): bool {
  const offset = keys.length;
  let canMatch = true;
  probe.hasNull = false;
  for (let part = key; part; part = part!.next) {
    const cell = part.column.cell(reader, probe.row);
    const mark = keys.room(part.form.roomFor(cell));
    store<u8>(mark, CELL_MARK);
    const end = part.form.write(mark + 1, cell);
    if (!end) {
      probe.row.verdict = part.onInvalid;
      return false;
    }
    keys.end = end;
    if (end !== mark + 1) continue;
    probe.hasNull = true;
    if (part.nullMisses) canMatch = false;
  }
  probe.key = spanOf(offset, keys.length - offset);
  return canMatch;
}

function withoutDropped(count: u32): u32 {
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const probe = probeAt(i);
    const place = probeAt(kept);
    kept += <u32>(changetype<usize>(probe.row) !== 0);
    place.key = probe.key;
    place.row = probe.row;
    place.hasNull = probe.hasNull;
  }
  return kept;
}

/**
 * Makes a probe for each listed row that can match, in order, and gives their number. A row whose key does not parse
 * gets its verdict instead. The keys last until the next call.
 */
export function buildKeys(key: KeyPart | null, reader: Reader, rows: usize, rowCount: u32): u32 {
  let leftCount = rowCount;
  if (key && hasQuickKeys(key, reader)) leftCount = buildQuickKeys(key, reader.hasQuotes, rows, rowCount, LEFT_OVER);
  else for (let i: u32 = 0; i < rowCount; i++) store<u32>(LEFT_OVER + i * 4, i);

  keys.clear();
  let hasDropped = false;
  for (let nth: u32 = 0; nth < leftCount; nth++) {
    const index = load<u32>(LEFT_OVER + nth * 4);
    const probe = probeAt(index);
    probe.row = load<Row>(rows + index * 4);
    if (buildKey(key, reader, probe)) continue;
    probe.row = changetype<Row>(0);
    hasDropped = true;
  }
  // The buffer has stopped moving, so the offsets can become addresses.
  for (let nth: u32 = 0; nth < leftCount; nth++) probeAt(load<u32>(LEFT_OVER + nth * 4)).key += keys.start;
  return hasDropped ? withoutDropped(rowCount) : rowCount;
}
