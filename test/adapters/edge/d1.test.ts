import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createLookup } from '../../../src/index.ts';
import { lines, post, runSql, sqlFor } from './harness.ts';
import { routed, startWorker, type Worker } from './workerd.ts';

let worker: Worker;

beforeAll(async () => {
  // A handler for each job that the `job` header holds. The message of a failure comes back in the place of its problem.
  const preamble = `
    const made = new Map();
    let failure;
    let largest = 0;
    const DB = {
      prepare: (sql) => env.DB.prepare(sql),
      async batch(statements) {
        const answers = await env.DB.batch(statements);
        largest = Math.max(largest, JSON.stringify(answers).length);
        return answers;
      },
    };
    async function serve(request, ...rest) {
      const job = request.headers.get('job');
      const { table, ...lookup } = JSON.parse(job);
      const lookups = { reference: { database: d1Source(DB, { table }) }, cache: 'none', noMatch: 'ignore', ...lookup };
      if (!made.has(job)) made.set(job, createHandler({ lookups, onError: (error) => (failure = error.message) }));
      const response = await made.get(job)(request, ...rest);
      return response.status < 500 ? response : new Response(failure);
    }`;
  worker = await startWorker(routed('serve, largest: () => Response.json(largest)', preamble));
});
afterAll(() => worker.stop());

const ask = async (job: object, body: string, type = 'text/csv') =>
  (await worker.fetch('serve', post(body, type, { job: JSON.stringify(job) }))).text();
const load = async (reference: string, flags: string, name?: string) =>
  runSql(worker, await sqlFor(reference, flags, name));

async function fromFullCache(data: string, lookup: object, input: string, format = 'csv') {
  const reference = { data, format };
  const full = await createLookup({ reference, noMatch: 'ignore', nullKeys: 'never', ...lookup } as never);
  return new Response(new Blob([input]).stream().pipeThrough(full.transform({ input: { format } } as never))).text();
}

describe('a table from rowmatch d1 build', () => {
  const words = [
    'Ruth0',
    'ruth0 ',
    ' ruth0',
    'Straße',
    'STRASSE',
    'É',
    'e\u0301',
    'e',
    'ＡＢ',
    'ab',
    'İ',
    'ı',
    'I',
    'カ',
    'か',
    '007',
    '7',
    '',
    ' ',
    null,
    "o'; --",
    'a"\\b',
    'a\nb',
    'a\0b',
    'a\0c',
    '😀',
    '[1]',
  ];

  test.each(['strict', 'ci', 'ci_ai', 'loose', 'Turkish_CI_AS'])(
    'answers as the full cache does under %s',
    async (compare) => {
      const reference = lines(words.length, (at) => JSON.stringify({ id: words[at], 'a "b\'': words.at(-at), n: at }));
      const input = lines(words.length * 2, (at) =>
        JSON.stringify({ id: at % 2 ? words[at >> 1] : words[at >> 1]?.toUpperCase() }),
      );
      await load(reference, `--on id --table ${compare} --compare ${compare} --duplicates last`, 'reference.jsonl');
      expect(await ask({ table: compare, on: ['id'] }, input, 'application/jsonl')).toBe(
        await fromFullCache(reference, { on: ['id'], compare, duplicates: 'last' }, input, 'jsonl'),
      );
    },
  );

  test('keeps the types of a composite key, which a job may name in any order', async () => {
    const reference =
      'n,day,at,price,name\n007,31.01.2024,2024-01-31T10:00:00+01:00,8.50,first\n9007199254740993,1.2.2024,2024-02-01 10:00,1,second\n';
    const types = 'n=integer,day=date,at=timestamp,price=decimal --reference-key-format day=dd.MM.yyyy';
    await load(reference, `--on n,day,at,price --table typed --type ${types}`);
    const rows = [
      '7,2024-01-31,2024-01-31T09:00:00Z,8.5',
      '9007199254740993,2024-02-01,2024-02-01T10:00:00,1.0',
      '9007199254740992,2024-02-01,2024-02-01T10:00:00,1',
    ];
    expect(await ask({ table: 'typed', on: ['price', 'at', 'day', 'n'] }, `n,day,at,price\n${rows.join('\n')}\n`)).toBe(
      `n,day,at,price,name\n${rows[0]},first\n${rows[1]},second\n${rows[2]},\n`,
    );
  });

  test('a running handler follows a new rule, and a file that is cut changes nothing', async () => {
    const job = { table: 'swap', on: ['id'] };
    await load('id,name\nAb,old\n', '--on id --table swap');
    expect(await ask(job, 'id\nAb\nab\n')).toBe('id,name\nAb,old\nab,\n');
    const sql = await sqlFor('id,name\nAb,new\n', '--on id --table swap --compare ci');
    await runSql(worker, sql.split('\n').slice(0, 3).join('\n'));
    expect(await ask(job, 'id\nAb\n')).toBe('id,name\nAb,old\n');
    await runSql(worker, sql);
    expect(await ask(job, 'id\nAb\nab\n')).toBe('id,name\nAb,new\nab,new\n');
  });

  test('refuses a job that contradicts it', async () => {
    await load('id,name\nAb,x\n', '--on id --table fixed --compare ci');
    const refusal = (job: object) => ask({ table: 'fixed', on: ['id'], ...job }, 'id\nab\n');
    expect(await refusal({ compare: 'ci' })).toBe('id,name\nab,x\n');
    expect(await refusal({ compare: 'strict' })).toContain('under the rule ci');
    expect(await refusal({ on: ['name'] })).toContain('must cover exactly');
    expect(await refusal({ on: [{ input: 'id', type: 'integer' }] })).toContain('of the `type` text');
    expect(await refusal({ range: { input: 'id', from: 'id', to: 'name' } })).toContain('takes neither');
    expect(await refusal({ duplicates: 'all' })).toContain('one row for each key');
    expect(await refusal({ add: [{ aggregate: 'count', as: 'n' }] })).toContain('one row for each key');
    expect(await refusal({ table: 'absent' })).toContain('"absent" does not exist');
    expect(await refusal({ cache: 'full' })).toContain('Set `cache: "partial"`');
  });

  test('takes batches and keys that are larger than one parameter', async () => {
    const keyOf = (at: number) => `${at}`.padStart(1000, 'é');
    await load(`id,n\n${lines(3000, (at) => `${keyOf(at)},${at}`)}`, '--on id --table long');
    const huge = 'x'.repeat(2_100_000);
    const answer = await ask({ table: 'long', on: ['id'] }, `id\n${huge}\n${lines(3000, keyOf)}`);
    expect(answer === `id,n\n${huge},\n${lines(3000, (at) => `${keyOf(at)},${at}`)}`).toBe(true);
  });

  test.each([
    ['id,Name,name\n1,2,3\n', '--on id --table t', 'D1 would take "name" for an earlier column'],
    [`id,name\n1,${'x'.repeat(100_000)}\n`, '--on id --table t', 'Line 2 of the reference'],
    [`id${lines(99, (at) => `,c${at}`).replaceAll('\n', '')}\n`, '--on id --table t', 'room for 99 columns'],
    ['id\n1\n', '--on id --table rowmatch_references', 'is reserved'],
    ['id\n1\n', '--range id=id..id --table t', 'neither'],
  ])('the command refuses what D1 cannot hold: %#', async (reference, flags, message) => {
    await expect(sqlFor(reference, flags)).rejects.toThrow(message);
  });

  test('serves 2 million rows, and a change is seen after the TTL', async () => {
    await load(`id,name\n${lines(2_000_000, (at) => `K${at},n${at}`)}`, '--on id --table big --compare ci');
    const job = { table: 'big', on: ['id'], cache: { mode: 'partial', ttlSeconds: 4 } };
    const spread = (at: number) => (at * 7919) % 2_000_000;
    const answer = await ask(job, `id\n${lines(20_000, (at) => `k${spread(at)}`)}K2000000\n`);
    expect(answer === `id,name\n${lines(20_000, (at) => `k${spread(at)},n${spread(at)}`)}K2000000,\n`).toBe(true);

    const last = () => ask(job, 'id\nK1999999\n');
    const database = await worker.database();
    const update = database.prepare(`update big set name = 'changed' where rowmatch_key = json_array('k1999999')`);
    expect(await last()).toBe('id,name\nK1999999,n1999999\n');
    await update.run();
    expect(await last()).toBe('id,name\nK1999999,n1999999\n');
    await sleep(4000);
    expect(await last()).toBe('id,name\nK1999999,changed\n');
  }, 300_000);
});

test('in a table of your own, D1 compares and values stay exact', async () => {
  await runSql(
    worker,
    `create table "my table" (id integer primary key, login text collate nocase, loose, price real, photo blob);
     insert into "my table" values (9007199254740993, 'Ruth0', 7, 0.1, x'00ff'), (2, '007', 'seven', null, null);`,
  );
  const own = (job: object, body: string) => ask({ table: 'my table', add: ['id'], ...job }, body);
  expect(await own({ on: ['login'], add: undefined }, 'login\nruth0\n7\n')).toBe(
    'login,id,loose,price,photo\nruth0,9007199254740993,7,0.1,00ff\n7,,,,\n',
  );
  expect(await own({ on: ['login'], compare: 'strict' }, 'login\nruth0\n007\n')).toBe('login,id\nruth0,\n007,2\n');
  expect(await own({ on: ['id'], add: ['login'] }, 'id\n9007199254740992\n9007199254740993\n02\n')).toBe(
    'id,login\n9007199254740992,\n9007199254740993,Ruth0\n02,007\n',
  );
  expect(await own({ on: ['loose'] }, 'loose\n7\nseven\n7x\n')).toBe('loose,id\n7,9007199254740993\nseven,2\n7x,\n');
  expect(await own({ on: ['login'], compare: 'ci' }, 'login\nx\n')).toContain('rowmatch d1 build');
});

test('matches come in the order of the table, whatever index finds them', async () => {
  await runSql(
    worker,
    `create table sales (id text, item text, n integer, twice integer as (2 * n));
     insert into sales values ('K1', 'pen', 1), ('K2', 'ink', 5), ('K1', 'pad', 2), ('K1', 'zip', 3);
     create index by_item on sales (id, item desc);
     create table keyed (id text, item text, n integer primary key) without rowid;
     create index keyed_by_item on keyed (id, item);
     insert into keyed select id, item, n from sales;
     create view seen as select * from sales;`,
  );
  const all = (table: string, add: unknown[]) => ask({ table, on: ['id'], add, duplicates: 'all' }, 'id\nK2\nK1\n');
  expect(await all('sales', ['item', 'twice'])).toBe('id,item,twice\nK2,ink,10\nK1,pen,2\nK1,pad,4\nK1,zip,6\n');
  expect(await all('keyed', ['item'])).toBe('id,item\nK2,ink\nK1,pen\nK1,pad\nK1,zip\n');
  expect(await all('seen', ['item'])).toBe('id,item\nK2,ink\nK1,pad\nK1,pen\nK1,zip\n');
  const add = [{ column: 'item', aggregate: 'list' }];
  expect(await ask({ table: 'sales', on: ['id'], add }, 'id\nK1\n')).toBe('id,item\nK1,pen; pad; zip\n');
});

test('no result passes the 50 MB of D1, and no match is lost between two', async () => {
  await runSql(
    worker,
    `create table wide (id integer, everyone text, n integer, note text as (printf('%.20000c', 'x')));
     with recursive up(n) as (select 0 union all select n + 1 from up where n < 2699) insert into wide select n / 300, 'all', n from up;`,
  );
  const add = ['n', { column: 'note', maxLength: 1, onTruncate: 'ignore' }];
  const job = { table: 'wide', add, duplicates: 'all' };
  expect(await ask({ ...job, on: ['id'] }, `id\n${lines(9, String)}`)).toBe(
    `id,n,note\n${lines(2700, (n) => `${Math.floor(n / 300)},${n},x`)}`,
  );
  expect(await ask({ ...job, on: ['everyone'] }, 'everyone\nall\n')).toContain('take more than 16 MB');
  expect(await worker.json('largest')).toBeLessThan(35e6);
});
