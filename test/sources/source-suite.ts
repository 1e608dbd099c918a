import { describe, expect, test } from 'vitest';
import type { Cell, KeyType } from '../../src/base/rows.ts';
import type { KeyRequest, Source, SourceRow } from '../../src/job/source.ts';
import type { SqlReference } from '../../src/sources/sql/sql-source.ts';

/** A live database, and a way to change it behind a source's back. */
export interface TestDatabase {
  execute(sql: string): Promise<unknown>;
  open(reference: SqlReference): Promise<Source>;
}

export const signal = new AbortController().signal;

export function key(column: string, type: KeyType = 'text', compare: KeyRequest['on'][0]['compare'] = 'database') {
  return { column, type, compare };
}

export async function readAll(source: Source, columns?: string[]) {
  const rows: SourceRow[] = [];
  columns ??= (await source.describe({})).map(({ name }) => name);
  for await (const batch of source.read?.({ columns }) ?? []) rows.push(...batch);
  return rows;
}

/** For each key, the first wanted column of its rows. */
export async function find(source: Source, request: KeyRequest, keys: (Cell | Cell[])[]) {
  await source.prepare?.(request);
  const parts = keys.map((one) => (Array.isArray(one) ? one : [one]));
  const answers = await source.fetch?.(parts, { ...request, signal });
  return answers?.map((rows) => rows.map((row) => row[request.columns[0]]));
}

/** `nocase` is a collation that ignores case. */
export function sampleTables(nocase: string) {
  return `
    CREATE TABLE people (id INTEGER, login VARCHAR COLLATE ${nocase}, name VARCHAR, "odd ""name""" VARCHAR);
    INSERT INTO people VALUES (1, 'ruth0', 'Ruth', 'a'), (2, 'O''Neil', 'Béziers ', 'b'), (3, NULL, 'Nobody', 'c'),
      (8, '', 'Twin', 'd'), (9, 'x', 'Twin', 'e'), (10, 'y', 'Twin', 'f');
    CREATE TABLE typed (big BIGINT, price DECIMAL(30,2), ratio DOUBLE PRECISION, ok BOOLEAN, day DATE, moment TIMESTAMP,
      instant TIMESTAMPTZ, guid UUID, bytes BYTEA, span INTERVAL);
    INSERT INTO typed VALUES (9007199254740993, 1234567890123456789012.50, 1e21, true, '2024-02-29',
      '2024-02-29 13:05:09.12', '2024-02-29 13:05:09+02', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 'AZ', '2 days'),
      (-1, 0.05, 1e-7, false, NULL, NULL, NULL, NULL, NULL, NULL);
    CREATE TABLE prices (sku VARCHAR, since DATE, till DATE, price INTEGER);
    INSERT INTO prices VALUES ('a', NULL, '2020-01-31', 1), ('a', '2020-01-31', '2020-06-30', 2), ('a', '2021-01-01', NULL, 3);
    CREATE TABLE bands (low SMALLINT, high DECIMAL(4,1), band VARCHAR);
    INSERT INTO bands VALUES (NULL, -1, 'under'), (0, 10.5, 'small'), (11, 20, 'large'), (15, 30, 'wide'), (100, NULL, 'over');
    CREATE TABLE numbers AS SELECT CAST(n AS INTEGER) AS n FROM generate_series(1, 30000) AS series(n)`;
}

/** What every kind of live database must do with the sample tables. */
export function sourceSuite(database: TestDatabase) {
  const table = (name: string) => database.open({ table: name });
  const ids = { columns: ['id'] };

  describe('describe and read', () => {
    test('give types, and values as exact text', async () => {
      const source = await table('typed');
      expect((await source.describe({})).map(({ type, scale }) => [type, scale].join(' ').trim()).join()).toBe(
        'integer,decimal 2,float,boolean,date,timestamp,timestamp,uuid,binary,text',
      );
      expect((await readAll(source)).map((row) => Object.values(row).join('|'))).toEqual([
        '9007199254740993|1234567890123456789012.50|1000000000000000000000|true|2024-02-29|2024-02-29T13:05:09.12|2024-02-29T11:05:09Z|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|415a|2 days',
        '-1|0.05|0.0000001|false||||||',
      ]);
    });

    test('keep NULL apart from empty text, and long text whole', async () => {
      const sql = "SELECT NULLIF('a', 'a') AS nothing, '' AS empty, repeat('é😀', 20000) AS long";
      expect(await readAll(await database.open({ sql }))).toEqual([
        { nothing: null, empty: '', long: 'é😀'.repeat(20000) },
      ]);
    });

    test('read keeps the order of a query over many batches', async () => {
      const rows = await readAll(await database.open({ sql: 'SELECT n FROM numbers ORDER BY n DESC; -- all' }));
      expect(rows.map(({ n }) => Number(n))).toEqual(Array.from({ length: 30000 }, (_, at) => 30000 - at));
    });

    test('describe does not run the query, and a read that ends early does not finish it', async () => {
      const source = await database.open({ sql: 'SELECT a.n FROM numbers a, numbers b, numbers c' });
      expect(await source.describe({})).toEqual([{ name: 'n', type: 'integer' }]);
      for await (const batch of source.read?.({ columns: ['n'] }) ?? []) {
        expect(batch.length).toBeGreaterThan(0);
        break;
      }
      expect(await source.describe({})).toHaveLength(1);
    });

    test('only the parameters that the query uses are bound', async () => {
      const sql =
        "SELECT id, '$text?' AS t /* $no /* nested */ */ FROM people WHERE login = $who OR id = $n OR id = $n ORDER BY id";
      const source = await database.open({ sql, params: { who: "O'Neil", n: 8, unused: 1 } });
      expect(await readAll(source)).toEqual([
        { id: '2', t: '$text?' },
        { id: '8', t: '$text?' },
      ]);
      await expect(database.open({ sql })).rejects.toMatchObject({
        code: 'invalid_job',
        message: expect.stringContaining('$who'),
      });
    });

    test.each([
      'DELETE FROM people',
      'SELECT 1; DELETE FROM people',
      'SELECT 1) r; DELETE FROM people; SELECT * FROM (SELECT 1',
      'WITH gone AS (DELETE FROM people RETURNING id) SELECT * FROM gone',
    ])('refuses %s', async (sql) => {
      await expect(database.open({ sql }).then(readAll)).rejects.toThrow();
      expect(await readAll(await table('people'))).toHaveLength(6);
    });
  });

  describe('fetch', () => {
    test("compares by the column's own collation, and keeps keys as text", async () => {
      const keys = ['RUTH0', 'ruth0', "o'neil", "x' OR '1'='1", '%', '', 'a\x1fb', '"{,}\\'];
      const found = await find(await table('people'), { on: [key('login')], ...ids }, keys);
      expect(found).toEqual([['1'], ['1'], ['2'], [], [], ['8'], [], []]);
      expect(await find(await table('people'), { on: [key('name')], ...ids }, ['ruth', 'Ruth', 'Ruth\0'])).toEqual([
        [],
        ['1'],
        [],
      ]);
    });

    test.each([
      ['strict', 'login', ['RUTH0', 'ruth0', 'ruth0 '], [[], ['1'], []]],
      ['ci', 'name', ['RUTH ', 'BE\u0301ZIERS', 'beziers', ' ruth'], [['1'], ['2'], [], []]],
      ['ci_ai', 'name', ['rúth', 'BEZIERS', 'other'], [['1'], ['2'], []]],
    ] as const)('maps %s to a collation that it names', async (compare, column, keys, expected) => {
      const [source, request] = [await table('people'), { on: [key(column, 'text', compare)], ...ids }];
      expect(await source.prepare?.(request)).toMatch(/\w/);
      expect(await find(source, request, [...keys])).toEqual(expected);
    });

    test('takes composite keys and odd names, and misses a NULL part', async () => {
      const request = { on: [key('login'), key('odd "name"')], ...ids };
      const keys = [
        ['x', 'e'],
        [null, 'c'],
        ['x', 'c'],
        [null, null],
      ];
      expect(await find(await table('people'), request, keys)).toEqual([['9'], [], [], []]);
    });

    test('gives the first and the last row of an ordered query', async () => {
      const source = await database.open({
        sql: 'WITH p AS (SELECT * FROM people) SELECT id, name FROM p ORDER BY id DESC',
      });
      expect(await find(source, { on: [key('name')], ...ids }, ['Twin', 'Ruth'])).toEqual([['10', '8'], ['1']]);
    });

    test.each([
      ['big', 'integer', '9007199254740993', ['9007199254740992', '99999999999999999999999', 'abc', '']],
      ['big', 'decimal', '9007199254740993.0', ['9007199254740992.6']],
      ['big', 'text', '9007199254740993', ['09007199254740993', 'abc']],
      ['price', 'decimal', '1234567890123456789012.5', ['1234567890123456789012.499', '1e40']],
      ['ratio', 'decimal', '1000000000000000000000', ['2', '1e999']],
      ['ok', 'boolean', 'true', ['maybe']],
      ['day', 'date', '2024-02-29', ['2023-02-29', '2024-13-01', '0000-01-01']],
      ['moment', 'date', '2024-02-29', ['2024-02-28']],
      ['moment', 'timestamp', '2024-02-29T13:05:09.120', ['2024-02-29T13:05:09.1200001', '2024-02-29T13:05:09.12Z']],
      ['instant', 'timestamp', '2024-02-29T12:05:09+01:00', ['2024-02-29T11:05:09']],
      ['guid', 'uuid', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11', ['a0eebc99']],
      ['span', 'text', '2 days', ['soon']],
    ] as const)('finds %s as %s exactly, and misses what does not fit', async (column, type, hit, misses) => {
      const found = await find(await table('typed'), { on: [key(column, type)], columns: ['ok'] }, [...misses, hit]);
      expect(found).toEqual([...misses.map(() => []), ['true']]);
    });

    test('refuses a comparison that it cannot make', async () => {
      const refused = find(await table('people'), { on: [key('name', 'integer')], ...ids }, []);
      await expect(refused).rejects.toMatchObject({ code: 'invalid_job', column: 'name' });
    });

    test('answers a large batch by position, also with no columns', async () => {
      const keys = Array.from({ length: 5000 }, (_, at) => String(32000 - at * 3));
      const source = await table('numbers');
      const found = await find(source, { on: [key('n', 'integer')], columns: ['n'] }, keys);
      expect(found).toEqual(keys.map((n) => (Number(n) <= 30000 ? [n] : [])));
      expect(await source.fetch?.([['1'], ['0']], { on: [key('n', 'integer')], columns: [], signal })).toEqual([
        [{}],
        [],
      ]);
    });

    test('sees a change to the table', async () => {
      await database.execute('CREATE TABLE changing AS SELECT 1 AS id');
      const [source, request] = [await table('changing'), { on: [key('id', 'integer')], ...ids }];
      expect(await find(source, request, ['1', '2'])).toEqual([['1'], []]);
      await database.execute('UPDATE changing SET id = 2');
      expect(await find(source, request, ['1', '2'])).toEqual([[], ['2']]);
    });

    test.each([
      [false, [['1'], ['1', '2'], ['2'], [], ['3'], [], []]],
      [true, [['1'], ['2'], [], [], ['3'], [], []]],
    ])('takes a range with a key, toExclusive: %s', async (toExclusive, expected) => {
      const source = await database.open({ sql: 'SELECT * FROM prices ORDER BY price' });
      const range = { from: 'since', to: 'till', type: 'date', toExclusive } as const;
      const days = ['1999-01-01', '2020-01-31', '2020-06-30', '2020-07-01', '2999-01-01', null];
      const keys = [...days.map((day) => ['a', day]), ['b', '2020-02-02']];
      expect(await find(source, { on: [key('sku')], range, columns: ['price'] }, keys)).toEqual(expected);
    });

    test('takes a range with no key, and points that are finer or larger than its bounds', async () => {
      const range = { from: 'low', to: 'high', type: 'decimal', toExclusive: false } as const;
      const points = ['-99999999', '-1', '-0.99', '-0.01', '10.5', '10.51', '10.99', '11', '99999999'];
      const found = await find(await table('bands'), { on: [], range, columns: ['band'] }, points);
      expect(found?.map(String)).toEqual(['under', 'under', '', '', 'small', '', '', 'large', 'over']);
    });
  });

  describe('keyQuery', () => {
    const bands = async (keyQuery: string, keys: (Cell | Cell[])[]) =>
      find(
        await database.open({ table: 'bands', params: { skip: 'over' } }),
        { on: [], columns: ['band'], keyQuery },
        keys,
      );

    test('BETWEEN agrees with running the query row by row', async () => {
      const query = (point: string) => `SELECT band FROM bands WHERE ${point} BETWEEN low AND high ORDER BY low DESC`;
      const points = Array.from({ length: 12 }, (_, at) => String(at * 3 - 2));
      const each = await readAll(
        await database.open({
          sql: points
            .map(
              (point) => `SELECT '${point}' AS point, (SELECT string_agg(band, ',') FROM (${query(point)}) q) AS bands`,
            )
            .join(' UNION ALL '),
        }),
      );
      const expected = points.map((point) => each.find((row) => row.point === point)?.bands ?? '');
      expect(expected).toContain('wide,large');
      expect((await bands(query('?'), points))?.map(String)).toEqual(expected);
    });

    test('a key that does not fit its ? is a miss', async () => {
      const keyQuery = "SELECT band FROM bands WHERE low = ? AND band <> $skip AND band <> '?'";
      expect(await bands(keyQuery, ['abc', ' 11', '10.6', '100', '70000', null])).toEqual([
        [],
        ['large'],
        [],
        [],
        [],
        [],
      ]);
    });

    test('takes several marks, with LIMIT', async () => {
      const keyQuery = 'SELECT band FROM bands WHERE low <= ? ORDER BY low DESC LIMIT';
      expect(await bands(`${keyQuery} 1`, ['12', '16', '-5'])).toEqual([['large'], ['wide'], []]);
      expect(
        await bands(`${keyQuery} ?`, [
          ['12', '2'],
          ['16', '1'],
        ]),
      ).toEqual([['large', 'small'], ['wide']]);
      await expect(bands(`${keyQuery} ?`, ['12'])).rejects.toMatchObject({ code: 'invalid_job' });
    });

    test('keys that a collation merges keep their own rows', async () => {
      const keyQuery = 'SELECT CAST(? AS VARCHAR) AS band FROM people WHERE login = ?';
      const keys = ['RUTH0', 'ruth0', 'no'].map((login) => [login, login]);
      expect(await bands(keyQuery, keys)).toEqual([['RUTH0'], ['ruth0'], []]);
    });

    test('a failing query is not a miss, and a missing column is named', async () => {
      await expect(bands('SELECT CAST(band AS INTEGER) AS band FROM bands WHERE low = ?', ['0'])).rejects.toThrow(
        /small/,
      );
      await expect(bands('SELECT low FROM bands WHERE low = ?', [])).rejects.toMatchObject({ code: 'unknown_column' });
    });
  });
}
