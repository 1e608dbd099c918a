/**
 * Tables that rowmatch fills in a DuckDB of its own. They start in memory, which is fastest; a table that outgrows
 * its share moves to a database file, which DuckDB can page.
 */
import { quoteText } from '../sql/fragment.ts';
import { type DuckdbEngine, type Host, type ScratchDatabase, startEngine } from './engine.ts';

export interface WorkTable {
  /** For use in SQL. It changes when the table moves. */
  readonly name: string;
  readonly isInMemory: boolean;
  /** Resolves when the rows before these are in, so that the caller prepares the next ones meanwhile. */
  append(arrow: Uint8Array): Promise<void>;
  finish(): Promise<void>;
  drop(): Promise<void>;
}

export interface Workspace {
  engine: DuckdbEngine;
  /** `columns` is the list of a CREATE TABLE. */
  createTable(columns: string): Promise<WorkTable>;
  close(): Promise<void>;
}

/** The rest of the memory limit is for joins, indexes and the overhead of each value. */
const SHARE_FOR_TABLES = 1 / 5;
/** A checkpoint holds a group in memory and writes all of it again, so keep groups small. */
const ROWS_IN_GROUP = 16_384;

/** What the tables of one DuckDB share. */
interface Room {
  freeBytes: number;
  attachDisk(): Promise<void>;
}

async function createTable(engine: DuckdbEngine, table: string, columns: string, room: Room): Promise<WorkTable> {
  let catalog = 'memory';
  let bytesInMemory = 0;
  let inserted = Promise.resolve();
  await engine.run(`CREATE TABLE ${table} (${columns})`);

  function releaseMemory(): void {
    room.freeBytes += bytesInMemory;
    bytesInMemory = 0;
  }

  async function moveToDisk(): Promise<void> {
    await room.attachDisk();
    await engine.run(`CREATE TABLE disk.${table} AS FROM memory.${table}; DROP TABLE memory.${table}`);
    catalog = 'disk';
    releaseMemory();
  }

  return {
    get name() {
      return `${catalog}.${table}`;
    },
    get isInMemory() {
      return catalog === 'memory';
    },
    async append(arrow) {
      await inserted;
      if (catalog === 'memory') {
        room.freeBytes -= arrow.length;
        bytesInMemory += arrow.length;
        if (room.freeBytes < 0) await moveToDisk();
      }
      inserted = engine.insert(table, arrow, { create: false, schema: catalog });
      inserted.catch(() => {}); // The next call reports it.
    },
    async finish() {
      await inserted;
      if (catalog === 'disk') await engine.run('CHECKPOINT disk');
    },
    async drop() {
      releaseMemory();
      await engine.run(`DROP TABLE ${catalog}.${table}`);
    },
  };
}

export async function openWorkspace(host: Host, memoryLimitMB: number): Promise<Workspace> {
  const engine = await startEngine(host, memoryLimitMB);
  let tables = 0;
  let scratch: ScratchDatabase | undefined;
  let attached: Promise<void> | undefined;
  const room = { freeBytes: memoryLimitMB * 2 ** 20 * SHARE_FOR_TABLES, attachDisk: () => (attached ??= attachFile()) };

  async function attachFile(): Promise<void> {
    scratch = await host.createScratch();
    for (const [name, handle] of Object.entries(scratch.handles)) await engine.registerFile(name, handle);
    await engine.run(`
      SET force_compression = 'uncompressed';
      SET checkpoint_threshold = '${Math.ceil(memoryLimitMB * SHARE_FOR_TABLES)}MiB';
      ATTACH ${quoteText(scratch.path)} AS disk (ROW_GROUP_SIZE ${ROWS_IN_GROUP})`);
  }

  async function close(): Promise<void> {
    await attached?.catch(() => {});
    await engine.close();
    await scratch?.remove();
  }

  try {
    await engine.open();
  } catch (error) {
    await close();
    throw error;
  }
  return { engine, createTable: (columns) => createTable(engine, `rowmatch_${tables++}`, columns, room), close };
}
