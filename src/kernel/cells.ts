// Cells as the kernel holds them. assembly/constants.ts describes the marks and packed lists.
import type { Cell } from '../base/rows.ts';
import { CELL_MARK, LITERAL_MARK, STRING_MARK } from './generated.ts';

/** A cell whose type is not that of its column. */
export interface Marked {
  mark: typeof STRING_MARK | typeof LITERAL_MARK;
  text: string;
}

export type Value = Cell | Marked;

export const MOST_BYTES_A_CODE_UNIT = 3;
/** Up to this length, a loop over ASCII beats a call to the platform's encoder or decoder. */
const SHORT_TEXT = 48;
/** Past this length, making two views costs less than copying in a loop. */
const SHORT_COPY = 128;

const encoder = new TextEncoder();
// A U+FEFF that starts a cell is part of it.
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const encodeText = (text: string): Uint8Array<ArrayBuffer> => encoder.encode(text);
export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);

/** For each length of a short text, an array for its code units. */
const codeUnits = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => Array.from({ length }, () => 0));

/** Decodes one value. */
export function readText(source: Uint8Array, start: number, length: number): string {
  if (length <= SHORT_TEXT) {
    const units = codeUnits[length];
    let bits = 0;
    for (let at = 0; at < length; at++) {
      units[at] = source[start + at];
      bits |= units[at];
    }
    if (bits < 0x80) return String.fromCharCode(...units);
  }
  return decodeText(source.subarray(start, start + length));
}

/** Writes UTF-8 where there is space for it, and gives its end. */
export function writeText(text: string, target: Uint8Array, start: number): number {
  const { length } = text;
  if (length <= SHORT_TEXT) {
    let bits = 0;
    for (let at = 0; at < length; at++) {
      const code = text.charCodeAt(at);
      target[start + at] = code;
      bits |= code;
    }
    if (bits < 0x80) return start + length;
  }
  return start + encoder.encodeInto(text, target.subarray(start)).written;
}

/** Gives false if the text is not all ASCII. `target` must have a byte for each character. */
export function writeAscii(text: string, target: Uint8Array): boolean {
  return encoder.encodeInto(text, target.subarray(0, text.length)).read === text.length;
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Copies a value, and gives its end in `target`. The last word may overlap the one before. */
export function copyValue(source: DataView, start: number, end: number, target: DataView, at: number): number {
  const length = end - start;
  if (length < 4) {
    for (let done = 0; done < length; done++) target.setUint8(at + done, source.getUint8(start + done));
  } else if (length <= SHORT_COPY) {
    for (let done = 0; done < length - 4; done += 4)
      target.setInt32(at + done, source.getInt32(start + done, true), true);
    target.setInt32(at + length - 4, source.getInt32(end - 4, true), true);
  } else {
    const value = new Uint8Array(source.buffer, source.byteOffset + start, length);
    new Uint8Array(target.buffer, target.byteOffset + at, length).set(value);
  }
  return at + length;
}

export function textOfValue(value: Value): Cell {
  return value === null || typeof value === 'string' ? value : value.text;
}

export function packCells(values: Value[]): Uint8Array {
  let most = 0;
  for (const value of values) most += 2 + (textOfValue(value)?.length ?? 0) * MOST_BYTES_A_CODE_UNIT;
  const bytes = new Uint8Array(most);
  let length = 0;
  for (const value of values) {
    bytes[length++] = CELL_MARK;
    if (value === null) continue;
    if (typeof value !== 'string') bytes[length++] = value.mark;
    else if (value === '') bytes[length++] = STRING_MARK;
    length = writeText(textOfValue(value) as string, bytes, length);
  }
  return bytes.subarray(0, length);
}

export function encodeCell(value: Value): Uint8Array {
  return packCells([value]).subarray(1);
}

/** Drops the mark of a type. */
export function decodeCell(bytes: Uint8Array): Cell {
  if (bytes.length === 0) return null;
  return decodeText(bytes[0] >= LITERAL_MARK ? bytes.subarray(1) : bytes);
}

export function unpackCells(list: Uint8Array): Cell[] {
  const cells: Cell[] = [];
  for (let mark = 0; mark < list.length; ) {
    const found = list.indexOf(CELL_MARK, mark + 1);
    const next = found < 0 ? list.length : found;
    cells.push(decodeCell(list.subarray(mark + 1, next)));
    mark = next;
  }
  return cells;
}
