import { CELL_MARK } from '../../src/kernel/constants';
import { Form } from '../key/form';
import { Buffer } from '../memory/buffer';
import { create, Scope } from '../memory/scope';
import { spanOf } from '../memory/span';
import { Row } from '../scan/batch';
import { Reader } from '../scan/reader';
import { probeAt } from '../table/probe';
import { Column } from './column';

const keys = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** One column of a key. A key is a list of them, and its bytes are the packed list of their canonical forms. */
@unmanaged
export class KeyPart {
  column!: Column;
  form!: Form;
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

/**
 * Makes a probe for each listed row that can match, and gives their number. A row whose key does not parse gets its
 * verdict instead. The keys last until the next call.
 */
export function buildKeys(key: KeyPart | null, reader: Reader, rows: usize, rowCount: u32): u32 {
  keys.clear();
  let count: u32 = 0;
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = load<Row>(rows + i * 4);
    const offset = keys.length;
    let hasNull = false;
    let canMatch = true;
    for (let part = key; part; part = part!.next) {
      keys.appendByte(CELL_MARK);
      const before = keys.length;
      if (!part.form.append(keys, part.column.cell(reader, row))) {
        row.verdict = part.onInvalid;
        canMatch = false;
        break;
      }
      if (keys.length !== before) continue;
      hasNull = true;
      if (part.nullMisses) canMatch = false;
    }
    const probe = probeAt(count);
    probe.key = spanOf(offset, keys.length - offset);
    probe.row = row;
    probe.hasNull = hasNull;
    count += <u32>canMatch;
  }
  // The buffer has stopped moving, so the offsets can become addresses.
  for (let i: u32 = 0; i < count; i++) probeAt(i).key += keys.start;
  return count;
}
