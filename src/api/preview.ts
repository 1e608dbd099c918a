import { invalidJob } from '../base/errors.ts';
import type { Warning } from '../base/report.ts';
import type { Cell, Column } from '../base/rows.ts';
import { type LoadOptions, withResources } from '../exec/engine.ts';
import { rowsOf } from '../formats/rows.ts';
import { openReference, wantAll } from '../indexes/open-reference.ts';
import { type Reference, referenceSchema } from '../job/schema.ts';
import { validate } from '../job/validate.ts';

export interface PreviewOptions extends Pick<LoadOptions, 'use' | 'signal'> {
  /** 200 by default. With 0, a query is checked and not run. */
  rows?: number;
}

export interface Preview {
  columns: Column[];
  rows: Cell[][];
  /** The file or the database states the columns' types, so keys follow them. */
  hasSchema?: true;
  /** For delimited text. */
  delimiter?: string;
  /** For a workbook: its visible sheets. */
  sheets?: string[];
  /** For delimited text and sheets: the line that names the columns, from 1. */
  headerLine?: number;
  /** For a workbook: the first rows of the sheet as they stand, with titles and blank rows. */
  topRows?: Cell[][];
  warnings: Warning[];
}

const PREVIEW_ROWS = 200;

/** The columns and first rows of a file, a query or a table. */
export async function preview(table: Reference, options: PreviewOptions = {}): Promise<Preview> {
  const reference = validate(referenceSchema, table, 'table');
  if (reference.cacheFile)
    throw invalidJob('A cache file has no preview. cacheFileInfo, or rowmatch cache info, describes it.');
  const { close, ...shown } = await withResources(options, async (context) => {
    const { table: open } = await openReference(reference, wantAll({}), context);
    let rows: Cell[][] = [];
    for await (const batch of rowsOf(context.kernel, open, options.rows ?? PREVIEW_ROWS)) rows = rows.concat(batch);
    const columns = open.columns.map(({ name, type, scale }) => ({
      name,
      ...(type && { type }),
      ...(scale !== undefined && { scale }),
    }));
    const { hasSchema, csv, sheets, headerLine, topRows } = open;
    const details = {
      ...(hasSchema && { hasSchema }),
      ...(csv && { delimiter: csv.delimiter }),
      ...(sheets && { sheets, topRows }),
      ...((csv || sheets) && headerLine && { headerLine }),
    };
    return { columns, rows, ...details, warnings: open.warnings() };
  });
  await close();
  return shown;
}
