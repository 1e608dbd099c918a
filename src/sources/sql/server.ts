// What PostgreSQL and ODBC share: loading a driver, read-only transactions, and the plugin around them. For Node only.

import { createRequire } from 'node:module';
import { advice, option } from '../../base/advice.ts';
import { RowmatchError } from '../../base/errors.ts';
import type { Cell } from '../../base/rows.ts';
import type { Plugin } from '../plugin.ts';
import type { Database } from './database.ts';
import { DEFAULT_TIMEOUT_SECONDS } from './deadline.ts';
import type { Sql } from './fragment.ts';
import { redactError } from './redact.ts';
import { sqlSource } from './sql-source.ts';

/** Drivers are optional peers. Bundlers leave this `require` alone, and unlike `import` it honours NODE_PATH. */
export async function importDriver<Driver>(name: string, needs: string): Promise<Driver> {
  try {
    return createRequire(import.meta.url)(name);
  } catch (cause) {
    const message = advice`This ${option('database')} needs the package "${name}", which could not be loaded. Install it
      beside rowmatch with "npm install ${name}".${needs}`;
    throw new RowmatchError('source_failed', message, { source: 'reference', cause });
  }
}

/** Node gives a refused connection no message when the host has several addresses, and ODBC keeps the reason apart. */
export function driverError(error: unknown, address: string): Error {
  const { errors, odbcErrors, message }: { errors?: Error[]; odbcErrors?: Error[]; message?: string } = Object(error);
  const reasons = (odbcErrors ?? errors ?? []).map((reason) => reason.message.trim());
  return redactError(error, address, reasons.join('; ') || message);
}

/** A read-only transaction, which is always rolled back. */
export interface Transaction {
  run(statement: Sql): Promise<Cell[][]>;
  /** Never fails: a connection that cannot roll back is dropped. */
  end(): Promise<void>;
}

/** Runs work in transactions, and passes every error through `toSafeError` before anyone sees it. */
export function inTransactions<T extends Transaction>(
  begin: (signal: AbortSignal) => Promise<T>,
  toSafeError: (error: unknown) => Error,
): {
  stream<R>(signal: AbortSignal, work: (transaction: T) => AsyncIterable<R>): AsyncIterable<R>;
  once<R>(signal: AbortSignal, work: (transaction: T) => Promise<R>): Promise<R>;
} {
  async function* stream<R>(signal: AbortSignal, work: (transaction: T) => AsyncIterable<R>): AsyncIterable<R> {
    let transaction: T | undefined;
    try {
      transaction = await begin(signal);
      signal.throwIfAborted();
      yield* work(transaction);
    } catch (error) {
      throw toSafeError(error);
    } finally {
      await transaction?.end();
    }
  }

  async function once<R>(signal: AbortSignal, work: (transaction: T) => Promise<R>): Promise<R> {
    let transaction: T | undefined;
    try {
      transaction = await begin(signal);
      signal.throwIfAborted();
      return await work(transaction);
    } catch (error) {
      throw toSafeError(error);
    } finally {
      await transaction?.end();
    }
  }

  return { stream, once };
}

export interface ServerDatabase extends Database {
  close(): Promise<void>;
}

/** A plugin for the references whose `database` starts in a given way. */
export function serverPlugin(
  scheme: RegExp,
  connect: (address: string, timeoutSeconds: number, signal?: AbortSignal) => Promise<ServerDatabase>,
): Plugin {
  return {
    async openSource(reference, { signal }) {
      const { database: address, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = reference;
      if (typeof address !== 'string' || !scheme.test(address)) return undefined;
      const database = await connect(address, timeoutSeconds, signal);
      try {
        return { ...sqlSource(database, { ...reference, timeoutSeconds }), close: database.close };
      } catch (error) {
        await database.close();
        throw error;
      }
    },
  };
}
