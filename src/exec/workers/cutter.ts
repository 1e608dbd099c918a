// Cuts slices off the front of an input. The cheap way is to guess that the last line feed ends a row. Once that has
// proved wrong, as it does within a quoted field, delimited text is split into rows for certain.
import { CsvCursor, LF } from '../../formats/csv/cursor.ts';
import type { OpenTable, Position } from '../../formats/table.ts';
import { GENEROUS_ROW_BYTES } from '../../formats/text-scanner.ts';
import type { ReadBuffer } from '../../io/read-buffer.ts';
import { BATCH_ROWS } from '../../kernel/generated.ts';
import type { Scope } from '../../kernel/scope.ts';
import type { Slice } from './threads.ts';

type Cut = Pick<Slice, 'bytes' | 'endLine'>;

export class Cutter {
  readonly #scope: Scope;
  readonly #input: OpenTable;
  readonly #buffer: ReadBuffer;
  readonly #spares: Uint8Array<ArrayBuffer>[] = [];
  #cursor: CsvCursor | undefined;

  constructor(scope: Scope, input: OpenTable, buffer: ReadBuffer) {
    this.#scope = scope;
    this.#input = input;
    this.#buffer = buffer;
  }

  /** Gives false if there is no surer way than the present one. */
  stopGuessing(): boolean {
    const { csv, columns } = this.#input;
    if (!csv || this.#cursor) return false;
    this.#cursor = new CsvCursor(this.#scope, this.#buffer, csv, columns.length, { offset: 0, line: 1 });
    return true;
  }

  /** Takes about `size` bytes out of the buffer, if a row ends within them. */
  cut(size: number, start: Position): Cut | undefined {
    const cut = this.#cursor ? this.#split(this.#cursor, size, start) : this.#guess(size, start);
    if (cut.bytes.length === 0) return void this.reuse(cut.bytes);
    this.#buffer.drop(cut.bytes.length);
    return cut;
  }

  reuse({ buffer }: Slice['bytes']): void {
    this.#spares.push(new Uint8Array(buffer));
  }

  #copy(length: number, size: number): Slice['bytes'] {
    const spare = this.#spares.pop();
    const memory = spare && spare.length >= length ? spare : new Uint8Array(Math.max(length, size));
    this.#buffer.copyTo(memory, 0, 0, length);
    return memory.subarray(0, length);
  }

  #guess(size: number, { line }: Position): Cut {
    const { kernel } = this.#scope;
    const text = this.#copy(Math.min(size, this.#buffer.length), size);
    const bytes = text.subarray(0, text.lastIndexOf(LF) + 1);
    return { bytes, endLine: line + kernel.call.countLines(kernel.send(bytes)) };
  }

  #split(cursor: CsvCursor, size: number, start: Position): Cut {
    cursor.seek(start);
    while (cursor.next(BATCH_ROWS, Math.ceil(size / GENEROUS_ROW_BYTES)) > 0 && cursor.position.offset < size);
    const { offset, line } = cursor.position;
    return { bytes: this.#copy(offset, size), endLine: line };
  }
}
