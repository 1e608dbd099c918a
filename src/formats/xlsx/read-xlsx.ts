import { errorAt } from '../../errors.ts';
import { looseName } from '../../job/find-column.ts';
import type { Cell } from '../../rows.ts';
import { unreadable, wholeFile } from '../columnar/whole-file.ts';
import type { FormatColumn, FormatRows, ReadRequest } from '../format.ts';
import { type Archive, openArchive } from './archive.ts';
import { columnLetters } from './excel.ts';
import { readSheet, type SheetCells } from './read-sheet.ts';
import { openWorkbook, type Workbook } from './workbook.ts';

const BATCH_ROWS = 4096;
const HEADER_SEARCH_ROWS = 100;
/** How the container of .xls files, and of workbooks with a password, begins. */
const COMPOUND_FILE = [0xd0, 0xcf, 0x11, 0xe0];

export async function readXlsx(bytes: AsyncIterable<Uint8Array>, request: ReadRequest): Promise<FormatRows> {
  const { origin } = request;
  const file = await wholeFile(bytes, origin);
  if (COMPOUND_FILE.every((byte, at) => file[at] === byte)) {
    throw errorAt('invalid_file', origin, 'this is an .xls workbook, or has a password. Save it as .xlsx without one.');
  }
  let workbook: Workbook;
  let sheet: SheetCells;
  try {
    const archive = openArchive(file, origin);
    workbook = await openWorkbook(archive, request);
    sheet = await findSheet(archive, workbook, request);
  } catch (cause) {
    throw unreadable(cause, origin, 'an .xlsx workbook');
  }
  if (sheet.rows.length === 0) throw errorAt('empty_file', origin, 'the sheet is empty. Choose another with `sheet`.');
  return { ...tableOf(sheet, request), sheets: workbook.visibleNames };
}

/** The first sheet, unless it has none of the job's columns, like a cover page, and just one other has. */
async function findSheet(archive: Archive, workbook: Workbook, request: ReadRequest): Promise<SheetCells> {
  const [first, ...others] = workbook.candidates;
  const read = (path: string): Promise<SheetCells> => readSheet(archive(path), workbook, request.origin);
  const named = new Set(request.named.map(looseName));
  const fits = (sheet: SheetCells): boolean =>
    sheet.rows.length > 0 && headerOf(sheet, request).names.some((name) => named.has(looseName(name)));
  let chosen = await read(first.path);
  if (named.size === 0 || others.length === 0 || fits(chosen)) return chosen;
  const fitting: string[] = [];
  for (const { name, path } of others) {
    const sheet = await read(path);
    if (!fits(sheet)) continue;
    chosen = sheet;
    fitting.push(`"${name}"`);
  }
  if (fitting.length < 2) return chosen;
  const problem = `several sheets have the job's columns. Set \`sheet\` to one of these: ${fitting.join(', ')}.`;
  throw errorAt('invalid_job', request.origin, problem);
}

function cut({ rows }: SheetCells, start: number, count: number, places: number[]): Cell[][] {
  return Array.from(rows.slice(start, start + count), (row) => places.map((place) => row?.[place] ?? null));
}

/** The names start at the first column with a value. */
function headerOf(sheet: SheetCells, request: ReadRequest): { names: string[]; firstRow: number; left: number } {
  const left = sheet.lastRows.findIndex(Boolean);
  const places = Array.from({ length: sheet.lastRows.length - left }, (_, index) => left + index);
  return { ...request.findHeader(cut(sheet, 0, HEADER_SEARCH_ROWS, places)), left };
}

function tableOf(sheet: SheetCells, request: ReadRequest): FormatRows {
  const { rows, lastRows } = sheet;
  const { names, firstRow, left } = headerOf(sheet, request);
  const found = Array.from({ length: Math.max(names.length, lastRows.length - left) }, (_, index) => {
    const kinds = Object.entries(lastRows[left + index] ?? {}).filter(([, row]) => row >= firstRow);
    return { name: names[index] ?? '', place: left + index, kinds: new Map(kinds) };
  });
  // A title may reach further to the left or right than the table under it.
  const isUsed = found.map(({ name, kinds }) => name !== '' || kinds.size > 0);
  const used = found.slice(isUsed.indexOf(true), isUsed.lastIndexOf(true) + 1);

  const columns = used.map(({ name, place, kinds }): FormatColumn => {
    const row = kinds.get('uncalculated');
    if (row !== undefined && request.isNeeded(name)) {
      const problem = `the formula in ${columnLetters(place)}${row + 1} has no stored result. Open the workbook in Excel and save it.`;
      throw errorAt('invalid_file', { ...request.origin, line: row + 1, column: name }, problem);
    }
    const type = TYPE_OF_KINDS[[...kinds.keys()].sort().join()];
    return type ? { name, type } : { name };
  });
  const places = used.map(({ place }) => place);
  function* batches(): Generator<Cell[][]> {
    for (let start = firstRow; start < rows.length; start += BATCH_ROWS) yield cut(sheet, start, BATCH_ROWS, places);
  }
  return { columns, batches: batches(), firstLine: firstRow + 1, isGrid: true, hasSchema: false };
}

const TYPE_OF_KINDS: Record<string, FormatColumn['type']> = {
  boolean: 'boolean',
  decimal: 'decimal',
  'decimal,word': 'decimal',
  date: 'date',
  timestamp: 'timestamp',
  'date,timestamp': 'timestamp',
};
