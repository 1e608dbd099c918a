// GET with each kind of key, several outputs in one response, and HTML forms.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createHandler } from '../../../src/adapters/edge/index.ts';
import { lines, post } from './harness.ts';

function askerOf(lookups, options = {}) {
  const handler = createHandler({ lookups, ...options });
  return (query = '', init?: RequestInit) => handler(new Request(`http://localhost/${query}`, init));
}

const answerOf = async (response: Response) => (response.ok ? response.json() : response.status);
const customers = { reference: { data: 'id,name\nK1,Océane\nK2,Nord\n' }, on: ['id'], noMatch: 'no-match-output' };

describe('GET', () => {
  const sales = 'k,v\na,1.10\nb,5\na,2.25\n';
  const key = (more: object) => ({ on: [{ input: 'k', ...more }] });
  const sums = [
    { column: 'v', aggregate: 'sum' },
    { aggregate: 'count', as: 'n' },
  ];

  test.each([
    ['k,v\nAnn Lee,1\n', key({ input: ['a', 'b'], reference: 'k' }), '?b=Lee&a=Ann', { v: '1' }],
    ['k,v\nAnn Lee,1\n', key({ input: ['a', 'b'], reference: 'k' }), '?a=Ann', 400],
    ['k,v\na?b#é c,1\n', key({}), '?k=a?b%23%C3%A9+c#k=x', { v: '1' }],
    [sales, key({}), '#?k=a', 400],
    [sales, key({ input: '__proto__', reference: 'k' }), '?__proto__=b', { v: '5' }],
    ['k,v\nexample.org,1\n', key({ inputTransform: { after: '@' } }), '?k=ann@example.org', { v: '1' }],
    ['k,v\n1,1\n1416,2\n', { ...key({ match: 'prefix' }), add: ['v'] }, '?k=1416555', { v: '2' }],
    ['k,v\n10.0.0.0/8,1\n10.1.0.0/16,2\n', { ...key({ match: 'network' }), add: ['v'] }, '?k=10.1.2.3', { v: '2' }],
    ['k,v\n10.0.0.0/8,1\n', key({ match: 'network' }), '?k=ten', 422],
    ['k,v\n80,B\n0,F\n90,A\n', { range: { input: 'n', from: 'k' }, add: ['v'] }, '?n=85', { v: 'B' }],
    [sales, { ...key({}), add: sums }, '?k=a', { v: '3.35', n: 2 }],
    [sales, { ...key({ split: '|' }), add: sums }, '?k=b|x|a', { v: '8.35', n: 3 }],
    [sales, { ...key({}), duplicates: 'all' }, '?k=a', [{ v: '1.10' }, { v: '2.25' }]],
    [sales, { ...key({}), duplicates: 'all' }, '?k=b', [{ v: '5' }]],
    [sales, { ...key({}), duplicates: 'all' }, '?k=c', 404],
    [sales, { ...key({}), duplicates: 'all' }, '', 400],
    [sales, { ...key({ split: '|' }), duplicates: 'all' }, '?k=b|a', [{ v: '5' }, { v: '1.10' }, { v: '2.25' }]],
  ])('%#: %j with %j at %s', async (data, lookup, query, expected) => {
    const ask = askerOf({ reference: { data }, ...lookup });
    // The first request loads the reference, and the second takes the short way.
    expect([await answerOf(await ask(query)), await answerOf(await ask(query))]).toEqual([expected, expected]);
  });

  const database = async (keys) => keys.map(([id]) => (id === 'K1' ? [{ tier: 'gold', code: 'G' }] : []));
  const data = 'id,tier,code\nK1,gold,G\n';

  test.each([
    [{ reference: { data } }, (row) => row],
    [{ reference: { database }, cache: 'none' }, (row) => row],
    [{ reference: { data }, duplicates: 'all' }, (row) => [row]],
    [{ reference: { database }, cache: 'partial', duplicates: 'all' }, (row) => [row]],
  ])('an optional lookup gives its defaults: %j', async (tiers, shaped) => {
    const add = [
      { column: 'tier', default: 'none' },
      { column: 'code', replace: 'id' },
    ];
    const lookups = [customers, { name: 'tiers', on: ['id'], add, noMatch: 'ignore', ...tiers }];
    const ask = askerOf(lookups, { optionalLookups: ['tiers'] });
    expect(await answerOf(await ask('?id=K1'))).toEqual(shaped({ id: 'G', name: 'Océane', tier: 'gold' }));
    expect(await answerOf(await ask('?id=K2'))).toEqual(shaped({ name: 'Nord', tier: 'none' }));
    expect(await answerOf(await ask('?id=K3'))).toBe(404);
    expect(await answerOf(await askerOf(lookups)('?id=K2'))).toBe(404);
    expect(() => askerOf(lookups, { optionalLookups: ['tier'] })).toThrow('the lookups are "lookup1"');
  });
});

describe('the limit on rows written', () => {
  const many = { reference: { data: `id,n\nB,0\n${lines(20_000, (n) => `A,${n}`)}` }, on: ['id'], duplicates: 'all' };

  test('lets the last row through, and stops the next', async () => {
    const rows = Array.from({ length: 20_000 }, (_, n) => ({ n: `${n}` }));
    const ask = askerOf(many, { maxRowsWritten: 20_000 });
    expect(await (await ask('?id=A')).json()).toEqual(rows);
    expect((await ask('?id=A', { method: 'HEAD' })).status).toBe(200);
    await expect((await askerOf(many, { maxRowsWritten: 19_999 })('?id=A')).text()).rejects.toThrow('19,999 rows');
    for (const response of [
      await ask('', post('id\nA\nB\n')),
      await askerOf(many, { maxRowsWritten: 5 })('?id=A'),
      await askerOf(customers, { maxRowsWritten: 1 })('', post('id\nK1\nK2\n')),
    ]) {
      expect(await response.json()).toMatchObject({ status: 413, code: 'limit_exceeded' });
    }
  });

  test('is a million by default', async () => {
    const response = await askerOf(many)('?output=noMatch', post(`id\n${lines(51, () => 'A')}`));
    expect((await response.json()).detail).toContain('limit of 1,000,000 rows');
  });
});

describe('several outputs', () => {
  const ask = askerOf(customers);
  async function filesOf(response: Response) {
    const files = [...(await response.formData()).values()] as File[];
    return Promise.all(files.map(async (file) => [file.name, await file.text()]));
  }

  test('come as the files of a form, in the order and the format that are asked for', async () => {
    const body = `id\n${lines(30_000, (at) => (at % 2 ? 'K1' : `X${at}`))}`;
    expect(await filesOf(await ask('?output=match,noMatch', post(body)))).toEqual([
      ['match.csv', `id,name\n${lines(15_000, () => 'K1,Océane')}`],
      ['noMatch.csv', `id\n${lines(15_000, (at) => `X${2 * at}`)}`],
    ]);
    const init = post('id\nK9\n', 'text/csv', { accept: 'application/json' });
    expect(await filesOf(await ask('?output=noMatch,match', init))).toEqual([
      ['noMatch.json', '[\n{"id":"K9"}\n]\n'],
      ['match.json', '[]\n'],
    ]);
    for (const names of ['match,match', 'match,']) expect((await ask(`?output=${names}`, post(body))).status).toBe(400);
  });

  test('those that wait have a limit', async () => {
    const response = await ask('?output=match,noMatch', post(`id\n${lines(17_000, () => 'x'.repeat(1000))}`));
    expect(await response.json()).toMatchObject({ status: 413, detail: expect.stringContaining('largest output') });
  });
});

describe('an HTML form', () => {
  const ask = askerOf(customers, { maxFormMB: 0.5, maxBodyMB: 1 });
  function form(...files: [name: string, content: BlobPart, type?: string][]) {
    const body = new FormData();
    body.set('note', 'hello');
    for (const [name, content, type] of files) body.append('rows', new Blob([content], { type }), name);
    return { method: 'POST', body, headers: { accept: 'text/html,application/xml;q=0.9,*/*;q=0.8' } };
  }

  test.each([
    ['Rows.CSV', 'id\r\nK1\r\n', 'application/vnd.ms-excel', 'match.csv', 'id,name\r\nK1,Océane\r\n'],
    ['rows.txt', 'id;n\nK1;2\n', 'text/plain', 'match.csv', 'id;n;name\nK1;2;Océane\n'],
    ['rows.tsv.gz', gzipSync('id\nK1\n'), 'application/gzip', 'match.tsv', 'id\tname\nK1\tOcéane\n'],
    ['rows.jsonl', '{"id":"K2"}\n', '', 'match.jsonl', '{"id":"K2","name":"Nord"}\n'],
  ])('%s', async (name, content, type, download, expected) => {
    const response = await ask('', form([name, content, type]));
    expect(await response.text()).toBe(expected);
    expect(response.headers.get('content-disposition')).toBe(`attachment; filename="${download}"`);
  });

  test('a field chooses the output', async () => {
    const init = form(['rows.csv', 'id\nK1\nK9\n']);
    init.body.set('output', 'noMatch');
    expect(await (await ask('', init)).text()).toBe('id\nK9\n');
  });

  const cut = '--b\r\nContent-Disposition: form-data; name="rows"; filename="a.csv"\r\n\r\nid\nK1\n';

  test.each([
    [form(), 400, 'it has 0'],
    [form(['', '']), 400, 'it has 0'],
    [form(['a.csv', 'id\n'], ['b.csv', 'id\n']), 400, 'it has 2'],
    [form(['book.xlsx', 'PK']), 415, 'Save it as'],
    [form(['a.csv', 'x'.repeat(600_000)]), 413, '0.5 MB'],
    [form(['a.csv.gz', gzipSync(`id\n${lines(2000, () => 'x'.repeat(1000))}`)]), 413, '1 MB'],
    [post(cut, 'multipart/form-data; boundary=b'), 400, 'not a whole form'],
    [post(cut, 'multipart/form-data'), 400, 'not a whole form'],
  ])('problem %#', async (init, status, detail) => {
    expect(await (await ask('', init)).json()).toMatchObject({ status, detail: expect.stringContaining(detail) });
  });
});
