import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, onTestFinished } from 'vitest';
import { buildCacheFile } from '../../../src/index.ts';
import { ROOT, type Worker } from './workerd.ts';

export const folder = mkdtempSync(join(tmpdir(), 'rowmatch-edge-'));
afterAll(() => rmSync(folder, { recursive: true }));

export const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');

export const post = (body, type = 'text/csv', headers = {}) =>
  ({ method: 'POST', body, headers: { 'content-type': type, ...headers }, duplex: 'half' }) as RequestInit;

export async function cacheFileOf(data: string, on: string[], compare?: string) {
  const chunks: Uint8Array[] = [];
  await buildCacheFile({ reference: { data }, on, compare }, new WritableStream({ write: (c) => void chunks.push(c) }));
  return new Uint8Array(Buffer.concat(chunks));
}

export async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export const rowmatch = (words: string[], cwd = folder) =>
  promisify(execFile)(process.execPath, [join(ROOT, 'dist/cli/main.js'), ...words], { cwd });

export async function sqlFor(reference: string, flags: string, name = 'reference.csv') {
  writeFileSync(join(folder, name), reference);
  await rowmatch(['d1', 'build', name, '-o', 'reference.sql', ...flags.split(' ')]);
  return readFileSync(join(folder, 'reference.sql'), 'utf8');
}

export async function runSql(worker: Worker, sql: string) {
  const database = await worker.database();
  const statements = sql.trim().split('\n');
  while (statements.length > 0) await database.exec(statements.splice(0, 50).join('\n'));
}
