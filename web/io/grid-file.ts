// One kept output of a run, from which the grid reads any stretch of rows.
import { type Block, FORMATS, type RowIndex, type TextFormatName, type TextLayout } from '../library.ts';
import { delimitedRows, jsonRows, textOfMember } from './text-rows.ts';

export interface GridRow {
  /** In the output, from 1. */
  number: number;
  cells: string[];
  isMiss: boolean;
}

export interface GridFile {
  /** Of JSON, the members of its first rows. */
  columns(): string[];
  /** With `onlyMisses`, `first` counts misses. */
  read(first: number, count: number, onlyMisses: boolean): Promise<GridRow[]>;
}

/** Enough for a whole cell of any ordinary file, and little enough to draw. */
const MOST_CELL_CHARACTERS = 2000;
/** The rows on show may lie on both sides of a block's end. */
const KEPT_BLOCKS = 2;

const decoder = new TextDecoder();

export async function openGridFile(content: Blob, index: RowIndex, format: TextFormatName): Promise<GridFile> {
  const { blocks } = index;
  const { isDelimited } = FORMATS[format];
  const layout = index.layout as TextLayout;
  const textOf = async ({ start, end }: Block): Promise<string> =>
    decoder.decode(await content.slice(start, end).arrayBuffer());
  const firstObjects = !isDelimited && blocks.length > 0 ? jsonRows(await textOf(blocks[0]), format) : undefined;
  const columns = firstObjects ? [...new Set(firstObjects.flatMap(Object.keys))] : layout.columns;
  const kept = new Map<Block, Promise<GridRow[]>>();

  async function parse(block: Block): Promise<GridRow[]> {
    const text = await textOf(block);
    const rows = isDelimited
      ? delimitedRows(text, layout)
      : jsonRows(text, format).map((row) => columns.map((name) => textOfMember(row, name)));
    return rows.map((cells, at) => ({
      number: block.rowsBefore + at + 1,
      cells,
      isMiss: ((block.missBits[at >> 3] >> (at & 7)) & 1) === 1,
    }));
  }

  function rowsOf(block: Block): Promise<GridRow[]> {
    const rows = kept.get(block) ?? parse(block);
    kept.delete(block);
    kept.set(block, rows);
    if (kept.size > KEPT_BLOCKS) kept.delete([...kept.keys()][0]);
    return rows;
  }

  async function read(first: number, count: number, onlyMisses: boolean): Promise<GridRow[]> {
    const before = onlyMisses ? 'missesBefore' : 'rowsBefore';
    const end = Math.min(first + count, onlyMisses ? index.misses : index.rows);
    const found: GridRow[] = [];
    for (let at = first; at < end; ) {
      const block = blocks.findLast((each) => each[before] <= at) as Block;
      const rows = (await rowsOf(block)).filter(({ isMiss }) => isMiss || !onlyMisses);
      const taken = rows.slice(at - block[before], end - block[before]);
      if (taken.length === 0) throw new Error('These rows cannot be shown. The download has them all.');
      found.push(...taken);
      at += taken.length;
    }
    return found.map((row) => ({ ...row, cells: row.cells.map((cell) => cell.slice(0, MOST_CELL_CHARACTERS)) }));
  }

  return { columns: () => columns, read };
}
