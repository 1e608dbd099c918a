// A few rows from many places in a text file. Files are often sorted, so their first rows say little of the rest.
import type { FileOptions } from 'rowmatch';
import { formatOfName } from '../job/outputs.ts';
import { FORMATS } from '../library.ts';
import type { Table } from '../state/tables.ts';

const PLACES = 400;
const ROWS_AT_A_PLACE = 5;
/** Room for the row that starts at the end of a stretch. */
const OVERRUN_BYTES = 4096;
const LINE_FEED = 0x0a;
const QUOTE = 0x22;

export const SPREAD_ROWS = PLACES * ROWS_AT_A_PLACE;

/** Roughly, judging by the first rows. */
export function bytesOfRow({ rows }: Table): number {
  return Math.ceil(rows.reduce((sum, cells) => sum + cells.join().length + 1, 0) / rows.length) || 1;
}

/** The lines that start within `length` bytes, so that a long row is as likely to be taken as a short one. */
async function linesAt(file: File, start: number, length: number): Promise<Uint8Array<ArrayBuffer>[]> {
  const bytes = new Uint8Array(await file.slice(start, start + 2 * length + OVERRUN_BYTES).arrayBuffer());
  const lines: Uint8Array<ArrayBuffer>[] = [];
  for (let before = bytes.indexOf(LINE_FEED); before >= 0 && before < length; ) {
    const end = bytes.indexOf(LINE_FEED, before + 1);
    if (end >= 0) lines.push(bytes.subarray(before + 1, end + 1));
    before = end;
  }
  return lines;
}

const hasOpenQuote = (line: Uint8Array): boolean => line.filter((byte) => byte === QUOTE).length % 2 === 1;

/** Undefined where a line may not be a row: in other formats, and where values hold line breaks. */
export async function spreadSample(file: File, options: FileOptions, table: Table): Promise<FileOptions | undefined> {
  const { format = formatOfName(file.name), gzip = /\.gz$/i.test(file.name), encoding, quote, nullText } = options;
  const { isText, hasLines, isDelimited } = FORMATS[format];
  if (gzip || options.files || options.fileColumn || /16/.test(encoding ?? '') || !(isText && hasLines)) return;
  const stride = Math.floor(file.size / PLACES);
  const length = Math.min(stride, ROWS_AT_A_PLACE * bytesOfRow(table));
  const places = Array.from({ length: PLACES }, (_, at) => at * stride + Math.floor((stride - length) / 2));
  const lines = (await Promise.all(places.map((start) => linesAt(file, start, length)))).flat();
  if (lines.length < PLACES || (isDelimited && quote !== null && lines.some(hasOpenQuote))) return;
  const layout = isDelimited && { columns: table.columns, delimiter: table.delimiter, skipLines: 0, quote };
  return { data: new Blob(lines), format, encoding, nullText, ...layout };
}
