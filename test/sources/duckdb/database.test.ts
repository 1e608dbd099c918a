import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { duckdb, duckdbSource } from '../../../src/sources/duckdb/index.ts';
import type { OpenedSource, PluginContext } from '../../../src/sources/plugin.ts';
import { lookupSuite } from '../lookup-suite.ts';
import { find, key, readAll, sampleTables, sourceSuite } from '../source-suite.ts';
import { connect } from './own-connection.ts';

const connection = await connect();
connection.query(sampleTables('NOCASE'));

describe("the caller's connection", () => {
  const state = () =>
    ['tables', 'views', 'prepared_statements', 'variables', 'settings'].map((kind) =>
      String(connection.query(`SELECT #1, #2 FROM duckdb_${kind}()`).toArray()),
    );
  const request = { on: [], columns: ['band'], keyQuery: 'SELECT band FROM bands WHERE ? BETWEEN low AND high' };

  sourceSuite({
    execute: async (sql) => connection.query(sql),
    open: async (reference) => duckdbSource(connection, reference as { table: string }),
  });

  lookupSuite({
    execute: async (sql) => connection.query(sql),
    reference: (what) => ({ database: duckdbSource(connection, what as { table: string }) }),
  });

  test('is left as it was, and a key query takes one statement for a batch', async () => {
    const before = state();
    const source = duckdbSource(connection, { table: 'bands' });
    await find(source, request, []);
    const run = vi.spyOn(
      connection.useUnsafe((bindings) => bindings),
      'runPrepared',
    );
    const { signal } = new AbortController();
    expect(await source.fetch?.([['1'], ['12'], ['50']], { ...request, signal })).toEqual([
      [{ band: 'small' }],
      [{ band: 'large' }],
      [],
    ]);
    expect(run).toHaveBeenCalledOnce();
    run.mockRestore();
    expect(state()).toEqual(before);
  });

  test('gives right rows under a default collation', async () => {
    connection.query("SET default_collation = 'nocase'");
    const people = duckdbSource(connection, { table: 'people' });
    const keyQuery = 'SELECT ? AS echo FROM people WHERE name = ?';
    const keys = ['RUTH', 'ruth'];
    try {
      expect(
        await find(
          people,
          { on: [], columns: ['echo'], keyQuery },
          keys.map((name) => [name, name]),
        ),
      ).toEqual([['RUTH'], ['ruth']]);
      expect(await find(people, { on: [key('name')], columns: ['id'] }, keys)).toEqual([['1'], ['1']]);
    } finally {
      connection.query('RESET default_collation');
    }
  });

  test("a table's first row is the one that a scan gives first", async () => {
    const people = duckdbSource(connection, { table: 'main.people' });
    expect(await find(people, { on: [key('name')], columns: ['id'] }, ['Twin'])).toEqual([['8', '10']]);
    connection.query('CREATE VIEW staff AS FROM people');
    expect(
      await find(duckdbSource(connection, { table: 'staff' }), { on: [key('name')], columns: ['id'] }, ['Ruth']),
    ).toEqual([['1']]);
  });
});

describe('a database file', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'rowmatch-test-'));
  afterAll(() => rm(folder, { recursive: true }));
  const open = (file: string, reference: object) =>
    duckdb().openSource?.({ database: join(folder, file), ...reference }, {} as PluginContext) as Promise<OpenedSource>;

  // Native DuckDB 1.4 wrote these: the row 1, a checkpoint, and then the row 2, which is only in the log.
  test('is read with its log, and never written', async () => {
    const [file, log] = await Promise.all(
      ['gz', 'wal'].map((end) => readFile(`${import.meta.dirname}/files/logged.duckdb.${end}`)),
    );
    const path = join(folder, "it's.duckdb");
    await writeFile(path, gunzipSync(file), { mode: 0o444 });
    await writeFile(`${path}.wal`, log, { mode: 0o444 });
    const source = await open("it's.duckdb", { table: 't' });
    expect(await readAll(source)).toEqual([{ id: '1' }, { id: '2' }]);
    await source.close();
    expect(gunzipSync(file).equals(await readFile(path)) && log.equals(await readFile(`${path}.wal`))).toBe(true);
  });

  test('is opened again when it changes, and gives no way to other files', async () => {
    async function write(sql: string) {
      connection.query(`${sql}; CHECKPOINT file`);
      // DuckDB-wasm leaves its spent log behind.
      await rm(join(folder, 'live.duckdb.wal'), { force: true });
    }
    await write(`ATTACH '${folder}/live.duckdb' AS file; CREATE TABLE file.t AS SELECT 1 AS id`);
    const live = await open('live.duckdb', { table: 't' });
    expect(await readAll(live)).toEqual([{ id: '1' }]);
    await write('INSERT INTO file.t VALUES (3)');
    expect(await find(live, { on: [key('id', 'integer')], columns: ['id'] }, ['3', '4'])).toEqual([['3'], []]);
    const keyQuery = `SELECT * FROM read_text('${import.meta.filename}') WHERE content <> ?`;
    await expect(find(live, { on: [], columns: [], keyQuery }, ['x'])).rejects.toThrow(/disabled/);
    await live.close();
  });

  test('that is missing is not created, and one of another kind is refused', async () => {
    await expect(open('missing.duckdb', { table: 't' })).rejects.toThrow(/missing\.duckdb/);
    expect(await readdir(folder)).not.toContain('missing.duckdb');
    await writeFile(join(folder, 'text.duckdb'), 'not a database\n'.repeat(1000));
    await expect(open('text.duckdb', { table: 't' })).rejects.toThrow(/not a valid DuckDB/);
  });
});
