import { setTimeout as sleep } from 'node:timers/promises';
import { dateDay, tableFromArrays, tableToIPC } from '@uwdata/flechette';
import { describe, expect, onTestFinished, test } from 'vitest';
import { arrow } from '../../src/formats/arrow/index.ts';
import { createLookup, type LookupOptions, type Plugin, preview, type Reference } from '../../src/index.ts';
import type { SqlReference } from '../../src/sources/sql/sql-source.ts';

export interface LiveDatabase {
  execute(sql: string): Promise<unknown>;
  reference(what: SqlReference): Reference;
  plugins?: Plugin[];
}

type Options = Omit<LookupOptions, 'reference'>;

/** Whole lookups over the sample tables of a live database. */
export function lookupSuite({ execute, reference, plugins = [] }: LiveDatabase) {
  const use = [...plugins, arrow()];

  async function load(table: string, options: Options) {
    const lookup = await createLookup({ reference: reference({ table }), noMatch: 'ignore', ...options }, { use });
    onTestFinished(() => lookup.close());
    return lookup;
  }

  /** The added cell of each line. */
  async function run(table: string, options: Options, ...lines: string[]) {
    const stream = (await load(table, options)).transform();
    const text = await new Response(new Blob([lines.join('\n')]).stream().pipeThrough(stream)).text();
    const added = text
      .trimEnd()
      .split('\n')
      .slice(1)
      .map((line) => line.split(',').at(-1));
    return { added, report: (await stream.report).lookups[0] };
  }

  /** One run, which answers each row before it is given the next. */
  async function converse(table: string, cache: Options['cache']) {
    await execute(`CREATE TABLE ${table} AS SELECT 'a' AS sku, 'old' AS bin UNION ALL SELECT 'z', 'end'`);
    const { readable, writable } = (await load(table, { on: ['sku'], cache })).transform();
    const [reader, writer] = [readable.pipeThrough(new TextDecoderStream()).getReader(), writable.getWriter()];
    const send = (line: string) => writer.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
    send('sku');
    onTestFinished(() => reader.cancel());
    return async (sku: string) => {
      send(sku);
      let text = '';
      while (!text.includes(`${sku},`) || !text.endsWith('\n')) text += (await reader.read()).value;
      return text.trimEnd().split(',').at(-1);
    };
  }

  describe('a lookup', () => {
    test.each([
      ['full', '', 'old'],
      ['partial', 'added', 'old'],
      ['none', 'added', 'new'],
    ] as const)('with the cache %s sees changes in mid-run as that mode says', async (cache, inserted, updated) => {
      const table = `stock_${cache}`;
      const ask = await converse(table, cache);
      expect([await ask('a'), await ask('b'), await ask('z')]).toEqual(['old', '', 'end']);
      await execute(`INSERT INTO ${table} VALUES ('b', 'added'); UPDATE ${table} SET bin = 'new' WHERE sku = 'a'`);
      expect([await ask('b'), await ask('a')]).toEqual([inserted, updated]);
    });

    test.each(['full', 'partial', 'none'] as const)('with the cache %s gives all matches in order', async (cache) => {
      const table = `several_${cache}`;
      await execute(`CREATE TABLE ${table} (sku VARCHAR(9), bin VARCHAR(9));
        INSERT INTO ${table} VALUES ('a', '3'), ('b', '9'), ('a', '1'), ('a', '4'), ('a', '2')`);
      const { added, report } = await run(table, { on: ['sku'], duplicates: 'all', cache }, 'sku', 'a', 'c', 'b');
      expect([added, report.matched]).toEqual([['3', '1', '4', '2', '', '9'], 2]);
    });

    test('with a partial cache sees an update after ttlSeconds', async () => {
      const ask = await converse('stock_ttl', { mode: 'partial', ttlSeconds: 0.2 });
      expect(await ask('a')).toBe('old');
      await execute("UPDATE stock_ttl SET bin = 'new'");
      await sleep(250);
      expect(await ask('a')).toBe('new');
    });

    test.each([
      [{ cache: 'full' }, 'strict', ['', 'Ruth', 'Nobody']],
      [{ cache: 'partial' }, 'database', ['Ruth', 'Ruth', '']],
      [{ cache: 'none' }, 'database', ['Ruth', 'Ruth', '']],
      [{ cache: 'partial', compare: 'strict' }, 'strict', ['', 'Ruth', '']],
    ] as const)('with %o compares case and NULL by the rule %s', async (options, compare, expected) => {
      const lines = ['n,login', '1,RUTH0', '2,ruth0', '3,'];
      const { added, report } = await run('people', { on: ['login'], add: ['name'], ...options }, ...lines);
      expect([added, report.compare]).toEqual([expected, compare]);
    });

    test('names the collation for a rule, and refuses a rule that the database lacks', async () => {
      const options: Options = { on: ['name'], add: ['id'], cache: 'partial' };
      const { added, report } = await run('people', { ...options, compare: 'ci_ai' }, 'name', 'BEZIERS');
      expect([added, report.collation]).toEqual([['2'], expect.stringMatching(/accent/i)]);
      await expect(load('people', { ...options, compare: 'loose' })).rejects.toMatchObject({ code: 'invalid_job' });
    });

    test.each(['full', 'partial', 'none'] as const)('with the cache %s takes typed keys and ranges', async (cache) => {
      const on = ['big', 'price', 'ok', 'day', 'moment', 'instant', 'guid'];
      const line =
        '09007199254740993,1234567890123456789012.5,1,2024-02-29,2024-02-29T13:05:09.120,2024-02-29T12:05:09+01:00,A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11';
      const typed = await run('typed', { on, add: ['span'], cache }, on.join(), line, line.replace('993', '992'));
      expect(typed.added).toEqual(['2 days', '']);
      const range = { input: 'day', from: 'since', to: 'till', toExclusive: true };
      const days = ['a,1999-01-01', 'a,2020-01-31', 'a,2020-06-30', 'a,2999-01-01', 'b,2020-01-31'];
      const dated = await run('prices', { on: ['sku'], range, add: ['price'], cache }, 'sku,day', ...days);
      expect(dated.added).toEqual(['1', '2', '', '3', '']);
    });

    test.each(['full', 'partial', 'none'] as const)('with the cache %s takes infinity as a bound', async (cache) => {
      for (const [type, time] of [
        ['DATE', ''],
        ['TIMESTAMP', 'T00:00:00'],
        ['TIMESTAMPTZ', 'T00:00:00Z'],
      ]) {
        const table = `endless_${cache}_${type.toLowerCase()}`;
        await execute(`CREATE TABLE ${table} (sku VARCHAR, since ${type}, till ${type}, era VARCHAR);
          INSERT INTO ${table} VALUES ('a', '-infinity', '2020-01-01', 'old'), ('a', '2021-01-01', 'infinity', 'now')`);
        const range = { input: 'day', from: 'since', to: 'till' };
        const days = ['0001-01-01', '2020-06-01', '9999-12-31'].map((day) => `a,${day}${time}`);
        const { added } = await run(table, { on: ['sku'], range, add: ['era'], cache }, 'sku,day', ...days);
        expect(added).toEqual(['old', '', 'now']);
      }
    });

    test('with a keyQuery gives the same rows in batches as row by row', async () => {
      const keyQuery = {
        sql: 'SELECT band FROM bands WHERE ? BETWEEN low AND high ORDER BY low DESC',
        inputs: ['size'],
      };
      const lines = ['size', '5', '12', '16', '5', '40', 'big'];
      for (const cache of ['partial', { mode: 'none', batchSize: 1 }] as const) {
        const { added } = await run('bands', { keyQuery, add: ['band'], cache }, ...lines);
        expect(added).toEqual(['small', 'large', 'wide', 'small', '', '']);
      }
    });

    test.each(['full', 'partial'] as const)('with the cache %s checks types before the first row', async (cache) => {
      for (const column of ['bytes', 'ratio']) {
        await expect(load('typed', { on: [column], cache })).rejects.toMatchObject({ code: 'invalid_key_type' });
      }
      const people = await load('people', { on: ['id'], add: ['name'], cache });
      const dates = tableFromArrays({ id: [new Date(0)] }, { types: { id: dateDay() } });
      const input = { data: tableToIPC(dates, {}) as Uint8Array, format: 'arrow' } as const;
      const refused = people.run(input, { output: { match: new WritableStream(), format: 'csv' } });
      await expect(refused).rejects.toMatchObject({ code: 'type_mismatch' });
    });

    test('of a missing table is source_failed, with its cause', async () => {
      await expect(load('nowhere', { on: ['id'] })).rejects.toMatchObject({
        code: 'source_failed',
        cause: expect.any(Error),
      });
    });
  });

  test('a parameter that is a number is never ordered as text, or rounded, unasked', async () => {
    const ids = async (where: string, min: string | number) =>
      (
        await preview(
          { ...reference({ sql: `SELECT id FROM people WHERE ${where} ORDER BY id`, params: { min } }) },
          { use },
        )
      ).rows.flat();
    for (const where of ['name > $min', '$min <= name', "name BETWEEN $min AND 'z'"]) {
      for (const min of ['20', 20, 2.5]) await expect(ids(where, min)).rejects.toThrow(/\$min.*with text.*cast/);
    }
    await expect(ids('id > $min', '8.6')).rejects.toThrow(/8\.6/);
    expect(await ids('id > CAST($min AS DECIMAL(38,10))', '8.6')).toEqual(['9', '10']);
    expect(await ids('id * 1.0 > $min', '8.6')).toEqual(['9', '10']);
    expect(await ids('id > $min', '8')).toEqual(['9', '10']);
    expect(await ids('name < CAST($min AS VARCHAR) OR id = 1', '20')).toEqual(['1']);
    expect(await ids('name = $min OR id < 2', '20')).toEqual(['1']);
  });

  test('an endless query can be checked and previewed', async () => {
    const endless = reference({ sql: 'SELECT a.n FROM numbers a, numbers b, numbers c' });
    expect(await preview(endless, { use, rows: 0 })).toMatchObject({
      columns: [{ name: 'n', type: 'integer' }],
      rows: [],
    });
    expect((await preview(endless, { use })).rows).toHaveLength(200);
  });
}
