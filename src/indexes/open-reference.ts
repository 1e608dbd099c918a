// Opens a reference of any kind as far as its columns. No row is read until its table is.

import { untilAborted } from '../base/abort.ts';
import { advice, option, passPlugin } from '../base/advice.ts';
import { invalidJob, nameOf, type Origin, wrapError } from '../base/errors.ts';
import type { Rows } from '../base/rows.ts';
import type { TableRequest } from '../formats/format.ts';
import { toValue } from '../formats/objects/read-objects.ts';
import { openTable } from '../formats/open-table.ts';
import { rowsOf, tableOfRows } from '../formats/rows.ts';
import type { OpenTable } from '../formats/table.ts';
import { checkDatabase } from '../job/address.ts';
import type { FileOptions, Reference } from '../job/schema.ts';
import { databaseKind, type Source } from '../job/source.ts';
import type { Value } from '../kernel/cells.ts';
import type { LoadContext } from './index.ts';

export interface OpenReference {
  table: OpenTable;
  source?: Source;
}

type Wanted = Pick<TableRequest, 'origin' | 'named' | 'isNeeded' | 'headerNames' | 'keyNames'>;

export function wantAll(origin: Origin): Wanted {
  return { origin, named: [], headerNames: [], keyNames: [], isNeeded: () => true };
}

export function fileOpener(using: Pick<LoadContext, 'kernel' | 'use' | 'signal'>): LoadContext['openFile'] {
  return (file, origin, headerNames = []) => openTable(file, { ...wantAll(origin), headerNames, ...using });
}

/** Runs a call to a source. Whatever goes wrong in it is the source's failure, and never a miss. */
export function askSource<T>(origin: Origin, signal: AbortSignal, ask: () => T | Promise<T>): Promise<T> {
  return untilAborted((async () => ask())(), signal).catch((cause) => {
    const what = origin.lookup ? `The source of ${origin.lookup} failed` : 'The source failed';
    throw wrapError(cause, 'source_failed', what, origin);
  });
}

/** The files that a query reads are added to `files`. */
async function openSource(
  reference: Reference,
  wanted: Wanted,
  context: LoadContext,
  files: OpenTable[],
): Promise<Source> {
  const { database, sql } = reference;
  const { origin, named } = wanted;
  if (typeof database === 'function')
    return { describe: async () => [...new Set(named)].map((name) => ({ name })), fetch: database };
  if (typeof database === 'object' && 'describe' in database) return database;
  if (typeof database === 'object' || typeof sql === 'object') {
    throw invalidJob('An address from the environment, or SQL from a file, works only through rowmatch/node.', origin);
  }
  if (database !== undefined) checkDatabase(database, origin);

  const { kernel, use, signal } = context;
  async function readRows(file: FileOptions): Promise<Rows> {
    const table = await context.openFile(file, origin);
    context.own(table);
    files.push(table);
    return { columns: table.columns, batches: rowsOf(kernel, table) };
  }
  for (const plugin of use) {
    const source = await askSource(origin, signal, async () => {
      const opened = await plugin.openSource?.(reference, { readRows, signal });
      if (opened) context.own(opened);
      return opened;
    });
    if (source) return source;
  }
  const name = databaseKind(database);
  throw invalidJob(
    advice`This reference needs ${name}. Import it from rowmatch/${name}, and ${passPlugin(name)}.`,
    origin,
  );
}

export async function openReference(
  reference: Reference,
  wanted: Wanted,
  context: LoadContext,
): Promise<OpenReference> {
  const { kernel, use, signal } = context;
  if (reference.database === undefined && reference.sql === undefined) {
    return { table: await openTable(reference, { ...wanted, kernel, use, signal }) };
  }
  const { origin, isNeeded } = wanted;
  const files: OpenTable[] = [];
  const source = await openSource(reference, wanted, context, files);
  const columns = await askSource(origin, signal, () => source.describe({ signal }));
  const names = columns.map(({ name }) => (isNeeded(name) ? name : undefined));

  async function* batches(): AsyncGenerator<Value[][]> {
    if (!source.read) {
      const cure = advice`Set ${option('cache', 'partial')} or ${option('cache', 'none')}.`;
      throw invalidJob(
        advice`The source of ${nameOf(origin)} can only be asked for keys, not read whole. ${cure}`,
        origin,
      );
    }
    try {
      for await (const rows of source.read({ columns: names.filter((name) => name !== undefined), signal })) {
        yield rows.map((row) => names.map((name, at) => (name === undefined ? null : toValue(row[name], columns[at]))));
      }
    } catch (cause) {
      await askSource(origin, signal, () => Promise.reject(cause));
    }
  }
  // The columns of a query over files are text for want of types, and do not bind a typed input.
  const typed = reference.tables
    ? columns.map((column) => (column.type === 'text' ? { name: column.name } : column))
    : columns;
  const rows = {
    columns: typed,
    batches: batches(),
    hasSchema: true,
    warnings: () => files.flatMap((file) => file.warnings()),
  };
  return { source, table: tableOfRows(rows, { origin, signal }) };
}
