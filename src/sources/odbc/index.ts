import { advice, option } from '../../base/advice.ts';
import { invalidJob } from '../../base/errors.ts';
import type { Cell } from '../../base/rows.ts';
import type { Plugin } from '../plugin.ts';
import { createQueue } from '../sql/database.ts';
import { serverTimeoutMs, withinLimits } from '../sql/deadline.ts';
import type { Sql } from '../sql/fragment.ts';
import {
  driverError,
  importDriver,
  inTransactions,
  type ServerDatabase,
  serverPlugin,
  type Transaction,
} from '../sql/server.ts';
import { db2 } from './db2.ts';
import { oracle } from './oracle.ts';
import { postgres } from './postgres.ts';
import type { Driver, OdbcConnection, Server } from './server.ts';
import { guardText, type TextGuard } from './server.ts';
import { sqlServer } from './sql-server.ts';

/** Db2 can be set to accept Oracle's SQL, so it is asked first. */
const SERVERS = [postgres, sqlServer, db2, oracle];
const ROWS_IN_BATCH = 2000;
const NEEDS = " It also needs an ODBC driver manager (unixODBC on Linux and macOS) and your database's ODBC driver.";

function withMarks(statement: Sql): [text: string, values: unknown[]] {
  const text = statement.map((part) => (typeof part === 'string' ? part : '?')).join('');
  return [text, statement.flatMap((part) => (typeof part === 'string' ? [] : [part.value]))];
}

async function identify(connection: OdbcConnection, timeout: number): Promise<[Server, TextGuard] | undefined> {
  const run = (statement: Sql): Promise<Cell[][]> => connection.query(...withMarks(statement), { timeout });
  try {
    for (const server of SERVERS) {
      if (await run([server.signature]).catch(() => undefined)) return [server, await guardText(server, run)];
    }
  } finally {
    await connection.close();
  }
}

async function connectOdbc(address: string, timeoutSeconds: number, signal?: AbortSignal): Promise<ServerDatabase> {
  const driver = await importDriver<Driver>('odbc', NEEDS);
  const timeoutMs = serverTimeoutMs(timeoutSeconds);
  const timeout = Math.ceil(timeoutMs / 1000);
  const toSafeError = (error: unknown): Error => driverError(error, address);

  function connect(driverOptions?: string): Promise<OdbcConnection> {
    const given = address.replace(/^odbc:|;\s*$/gi, '');
    const connectionString = driverOptions ? `${given};${driverOptions}` : given;
    return driver.connect({ connectionString, loginTimeout: timeout, fetchArray: true });
  }

  const identified = await withinLimits({ signal, timeoutSeconds }, () =>
    connect()
      .then((connection) => identify(connection, timeout))
      .catch((error) => Promise.reject(toSafeError(error))),
  );
  if (!identified) {
    const names = SERVERS.map(({ dialect }) => dialect.name).join(', ');
    throw invalidJob(
      advice`This ODBC ${option('database')} is none of those whose SQL rowmatch writes: ${names}. Export the table to a
        file, or give ${option('database')} a source of your own.`,
    );
  }
  const [{ dialect, driverOptions, settings, columnsOf, typesOfMarks }, guard] = identified;
  const inTurn = createQueue();
  let idle: OdbcConnection | undefined;
  let isClosed = false;
  /**
   * Connections with a cursor that would not close, as when the server has gone. They are dropped and never closed:
   * that would free the cursor's statement, which the package frees again when it is collected, and so can crash.
   */
  const withOpenCursor = new WeakSet<OdbcConnection>();

  async function begin(): Promise<Transaction & { connection: OdbcConnection }> {
    if (isClosed) throw new Error('the connection has been closed');
    const connection = idle ?? (await connect(driverOptions));
    idle = undefined;

    async function run(statement: Sql): Promise<Cell[][]> {
      guard.sent(statement);
      return guard.received(await connection.query(...withMarks(statement), { timeout }));
    }

    async function end(): Promise<void> {
      if (withOpenCursor.has(connection)) return connection.rollback().catch(() => {});
      try {
        await connection.rollback();
        if (!isClosed) idle = connection;
      } catch {
        // The next transaction connects again.
      }
      if (!idle) await connection.close().catch(() => {});
    }

    try {
      await connection.beginTransaction();
      for (const setting of settings(timeoutMs)) await run([setting]);
    } catch (error) {
      await connection.close().catch(() => {});
      throw error;
    }
    return { connection, run, end };
  }

  const transactions = inTransactions(begin, toSafeError);
  const once: typeof transactions.once = (signal, work) => inTurn(() => transactions.once(signal, work));

  async function* batchesOf(connection: OdbcConnection, statement: Sql): ReturnType<ServerDatabase['stream']> {
    guard.sent(statement);
    // With some drivers, the package cuts long text short when it fetches several rows at a time.
    const cursor = await connection.query(...withMarks(statement), { timeout, fetchSize: 1 });
    try {
      while (!cursor.noData) {
        const rows = [];
        while (!cursor.noData && rows.length < ROWS_IN_BATCH) rows.push(...(await cursor.fetch()));
        if (rows.length > 0) yield guard.received(rows);
      }
    } finally {
      withOpenCursor.add(connection);
      await cursor.close();
      withOpenCursor.delete(connection);
    }
  }

  return {
    dialect,
    query: (statement, signal) => once(signal, ({ run }) => run(statement)),
    describe: (statement, signal) =>
      once(signal, async ({ connection, run }) => {
        guard.sent(statement);
        const { columns } = await connection.query(...withMarks(statement), { timeout });
        return columnsOf(columns, statement, run);
      }),
    typesOfMarks: typesOfMarks && ((query, signal) => once(signal, ({ run }) => typesOfMarks(run, query))),
    stream: (statement, signal) =>
      inTurn.stream(() => transactions.stream(signal, ({ connection }) => batchesOf(connection, statement))),
    /** A connection that is in use closes when its call returns: the package cannot interrupt one. */
    async close() {
      isClosed = true;
      const connection = idle;
      idle = undefined;
      await connection?.close().catch(() => {});
    },
  };
}

/** References whose `database` is `odbc:` and a connection string. It needs the package `odbc`. */
export function odbc(): Plugin {
  return serverPlugin(/^odbc:/i, connectOdbc);
}
