import { gzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { createHandler, d1Source } from '../../../src/adapters/edge/index.ts';
import { lines, post } from './harness.ts';

const customers = 'id,name\nK1,Nordlicht\nK2,Océane\n';

function handlerOf(lookup = {}, options = {}) {
  const errors = [];
  const handler = createHandler({
    lookups: { reference: { data: customers }, on: ['id'], ...lookup },
    onError: (error) => errors.push(error),
    ...options,
  });
  const ask = (query = '', init?: RequestInit) => handler(new Request(`http://localhost/${query}`, init));
  return { ask, errors, text: async (query: string, init?: RequestInit) => (await ask(query, init)).text() };
}

async function problemOf(answer: Promise<Response>) {
  const response = await answer;
  const problem = await response.json();
  expect(response.headers.get('content-type')).toBe('application/problem+json');
  expect(problem.status).toBe(response.status);
  return problem;
}

describe('POST', () => {
  const { ask, text } = handlerOf();

  test.each([
    ['text/csv', '*/*', 'id;n\nK1;007\n', 'text/csv; charset=utf-8', 'id;n;name\nK1;007;Nordlicht\n'],
    ['text/csv', 'application/json', 'id\nK1\n', 'application/json', '[\n{"id":"K1","name":"Nordlicht"}\n]\n'],
    ['Application/JSON', '', '{"id":"K2","n":1.10}', 'application/json', '{"id":"K2","n":1.10,"name":"Océane"}\n'],
    ['application/x-ndjson', '*/*', '{"id":"K2"}\n', 'application/x-ndjson', '{"id":"K2","name":"Océane"}\n'],
    ['application/jsonl', 'text/*, */*;q=0.1', '{"id":"K2"}', 'text/csv; charset=utf-8', 'id,name\nK2,Océane\n'],
    ['text/tab-separated-values', '', 'id\nK2\n', 'text/tab-separated-values; charset=utf-8', 'id\tname\nK2\tOcéane\n'],
    ['text/tab-separated-values', 'text/csv', 'id\tn\nK2\t1\n', 'text/csv; charset=utf-8', 'id,n,name\nK2,1,Océane\n'],
  ])('%s, accepting %s', async (type, accept, body, answerType, answer) => {
    const response = await ask('', post(body, type, { accept }));
    expect([response.headers.get('content-type'), await response.text()]).toEqual([answerType, answer]);
  });

  test('a charset and gzip', async () => {
    const body = gzipSync(Buffer.from('id,n\nK1,é\n', 'latin1'));
    const init = post(body, 'text/csv; charset="windows-1252"', { 'content-encoding': 'gzip' });
    expect(await text('', init)).toBe('id,n,name\nK1,é,Nordlicht\n');
  });

  test.each([
    ['application/json', 'id\nK1\n', 'or set Content-Type if'],
    ['text/csv', Buffer.from('id\né\n', 'latin1'), 'charset'],
    ['text/csv', gzipSync('id\nK1\n'), 'Set Content-Encoding: gzip'],
  ])('a body that is not the %s it claims is told which header to set', async (type, body, cure) => {
    expect((await problemOf(handlerOf().ask('', post(body, type)))).detail).toContain(cure);
  });

  test('the caller chooses the output, and the owner hears the report', async () => {
    const onReport = vi.fn();
    const options = { onBadRow: 'error-output', onReport, output: { header: false }, input: { columns: ['id'] } };
    const { text } = handlerOf({ noMatch: 'no-match-output' }, options);
    const body = 'K1\nK9\nK2,surplus\n';
    expect(await text('', post(body))).toBe('K1,Nordlicht\n');
    expect(await text('?output=noMatch', post(body))).toBe('K9\n');
    expect(await text('?output=error', post(body))).toMatch(/^K2,-1071607676,0,/);
    expect(onReport.mock.calls[0][0].outputs).toEqual({ match: 1, noMatch: 1, error: 1, dropped: 0 });
  });

  test.each([
    ['', { method: 'DELETE' }, { status: 405 }],
    ['', post('id\n', 'text/html'), { status: 415 }],
    ['', post('id\n', 'text/csv; charset=klingon'), { status: 415 }],
    ['', post('id\n', 'text/csv', { 'content-encoding': 'br' }), { status: 415 }],
    ['', post('id\n', 'text/csv', { 'content-encoding': 'gzip' }), { status: 400, code: 'io_failed' }],
    ['', post('id\n', 'text/csv', { accept: 'text/html' }), { status: 406 }],
    ['?output=all', post('id\n'), { status: 400 }],
    ['', post(undefined), { status: 400, code: 'empty_file' }],
    ['', post('id\n"K1\n'), { status: 400, code: 'unclosed_quote', line: 2 }],
    ['', post(Uint8Array.of(105, 100, 10, 255, 10)), { status: 400, code: 'invalid_encoding' }],
    ['', post('[{"id":', 'application/json'), { status: 400, code: 'invalid_file' }],
    ['', post('sku\nK1\n'), { status: 422, code: 'unknown_column', column: 'id' }],
    ['', post('id\nK1\nK9\n'), { status: 422, code: 'no_match', line: 3, column: 'id' }],
  ])('problem %#', async (query, init, expected) => {
    expect(await problemOf(ask(query, init))).toMatchObject(expected);
  });

  test('a column of the caller that the job also adds is theirs to rename', async () => {
    const { ask, errors } = handlerOf({ matchedColumn: 'found' });
    expect(await problemOf(ask('', post('id,found\nK1,x\n')))).toMatchObject({ status: 422, column: 'found' });
    expect(errors).toEqual([]);
  });

  test('the body limit holds for a stated length, an unstated one, and after decompression', async () => {
    const { ask } = handlerOf({}, { maxBodyMB: 0.001 });
    const body = `id\n${lines(1000, () => 'K1')}`;
    for (const init of [
      post(new ReadableStream(), 'text/csv', { 'content-length': '2000' }),
      post(body),
      post(gzipSync(body), 'text/csv', { 'content-encoding': 'gzip' }),
    ]) {
      expect(await problemOf(ask('', init))).toMatchObject({
        status: 413,
        detail: expect.stringContaining('0.001 MB'),
      });
    }
  });

  test('a failure after the first byte marks the result and aborts it', async () => {
    const response = await ask('', post(`id\n${lines(300_000, () => 'K1')}K9\n`));
    const received: Uint8Array[] = [];
    const write = (chunk: Uint8Array) => void received.push(chunk);
    await expect(response.body?.pipeTo(new WritableStream({ write }))).rejects.toThrow('Line 300002');
    expect(response.status).toBe(200);
    expect(String(Buffer.concat(received))).toMatch(/K1,Nordlicht\n"INCOMPLETE RESULT[^"]*$/);
  });

  test('a caller who does not read is not read from, and one who leaves ends the run', async () => {
    let pulls = 0;
    const chunk = Buffer.from(lines(30_000, () => 'K1'));
    const pull = (controller) => controller.enqueue(pulls++ ? chunk : Buffer.from('id\n'));
    const onError = vi.fn();
    const handler = createHandler({ lookups: { reference: { data: customers }, on: ['id'] }, onError });
    const work: Promise<unknown>[] = [];
    const request = new Request('http://localhost', post(new ReadableStream({ pull })));
    const response = await handler(request, {}, { waitUntil: (each) => work.push(each) });
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(pulls).toBeLessThan(20);
    await response.body?.cancel();
    expect(await Promise.all(work)).toHaveLength(1);
    expect(onError).not.toHaveBeenCalled();
  });

  test('a caller who stops reading is cut off, and one who reads slowly is not', async () => {
    const { ask } = handlerOf({}, { stallSeconds: 0.3 });
    async function endAfter(pauseMs: number, pauses: number) {
      let text = '';
      const response = await ask('', post(`id\n${lines(100_000, () => 'K1')}`));
      async function write(chunk: Uint8Array) {
        text += Buffer.from(chunk);
        if (pauses-- > 0) await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
      await response.body?.pipeTo(new WritableStream({ write })).catch(() => {});
      return text.slice(-100);
    }
    expect(await endAfter(600, 1)).toMatch(/"INCOMPLETE RESULT.*not read in time/);
    expect(await endAfter(50, 12)).toMatch(/K1,Nordlicht\n$/);
  });
});

test('GET gives the added columns of one key', async () => {
  const { ask, text } = handlerOf({ noMatch: 'ignore' });
  expect(await text('?id=K2&reference=other')).toBe('{"name":"Océane"}');
  expect(await problemOf(ask('?id=K9'))).toMatchObject({ status: 404, code: 'no_match' });
  for (const query of ['', '?id=K1&id=K2']) expect((await problemOf(ask(query))).detail).toContain('"id"');
  const head = await ask('?id=K1', { method: 'HEAD' });
  expect([head.status, head.body, head.headers.get('cache-control')]).toEqual([200, null, 'no-store']);
});

describe('a caller learns nothing of the job or the reference', () => {
  const secret = 'id,name\nSECRET,Secret name\n';
  const failing = () => Promise.reject(new Error('select secret from /secret/path'));
  const chain = [
    { reference: { data: secret }, on: ['id'] },
    { reference: { data: 'name,n\n1,1\n' }, on: [{ input: 'name', type: 'integer' }] },
  ];
  const bucket = { head: failing, get: failing };

  test.each([
    ['a near miss', { reference: { data: 'id,name\nSECRET,x\n' } }, {}, 'secret ', 422],
    ['a long value', { reference: { data: secret }, add: [{ column: 'name', maxLength: 2 }] }, {}, 'SECRET', 422],
    ['a value that became a key', {}, { lookups: chain }, 'SECRET', 422],
    ['a duplicate', { reference: { data: `${secret}SECRET,2\n` }, duplicates: 'fail' }, {}, 'K1', 503],
    ['the columns of the reference', { reference: { data: 'secret\n1\n' } }, {}, 'K1', 503],
    ['a path', { reference: { cacheFile: 'secret.rmc' } }, { bucket }, 'K1', 503],
    ['a source', { reference: { database: failing }, add: ['name'], cache: 'none' }, {}, 'K1', 502],
    ['a hook', {}, { authorize: failing }, 'K1', 500],
  ])('%s', async (_, lookup, options, key, status) => {
    const { ask, errors } = handlerOf(lookup, options);
    const problem = await problemOf(ask('', post(`id\n${key}\n`)));
    expect(problem.status).toBe(status);
    expect(JSON.stringify(problem)).not.toMatch(/secret/i);
    expect(errors.map(String)).toEqual(status >= 500 ? [expect.stringMatching(/secret/i)] : []);
  });
});

test('only true authorises, and nothing is loaded for others', async () => {
  const describeSource = vi.fn();
  const lookup = { reference: { database: { describe: describeSource } } };
  for (const decision of [false, undefined, 'yes']) {
    expect((await problemOf(handlerOf(lookup, { authorize: async () => decision }).ask('?id=K1'))).status).toBe(403);
  }
  const redirected = await handlerOf(lookup, { authorize: () => Response.redirect('http://localhost/login') }).ask();
  expect(redirected.headers.get('location')).toBe('http://localhost/login');
  expect(describeSource).not.toHaveBeenCalled();
  expect((await handlerOf({}, { authorize: () => true }).ask('?id=K1')).status).toBe(200);
});

test('CORS is off by default, and then covers preflights and problems', async () => {
  const allowed = async (answer: Promise<Response>) => (await answer).headers.get('access-control-allow-origin');
  const from = (origin: string, method = 'GET') => ({
    method,
    headers: { origin, 'access-control-request-headers': 'x' },
  });
  expect(await allowed(handlerOf().ask('?id=K1', from('https://a.example')))).toBeNull();

  const { ask } = handlerOf({}, { cors: (origin) => origin === 'https://a.example', authorize: () => false });
  expect(await allowed(ask('', from('https://a.example')))).toBe('https://a.example');
  expect(await allowed(ask('', from('https://b.example', 'OPTIONS')))).toBeNull();
  const { status, headers } = await ask('', from('https://a.example', 'OPTIONS'));
  expect([status, headers.get('access-control-allow-headers'), headers.get('vary')]).toEqual([204, 'x', 'Origin']);
});

test.each([
  [() => handlerOf({}, { maxBodyMb: 1 }), 'Did you mean "maxBodyMB"'],
  [() => handlerOf({}, { input: { url: 'x' } }), 'options.input.url is not an option'],
  [() => handlerOf({ noMach: 'drop' }), 'Did you mean "noMatch"'],
  [() => handlerOf({ fallback: { reference: { file: 'a.csv' } } }), '`bucket`'],
  [() => handlerOf({ reference: { data: new Response('') } }), 'cannot be a stream'],
  [() => handlerOf({ reference: { files: ['a.csv'] } }), 'takes no `files`'],
  [() => handlerOf({ keyCounts: 'counts.csv' }), 'keyCounts'],
  [() => d1Source({} as never, { table: 't' }), 'must be a D1 binding'],
])('wrong options %# fail when the handler is made', (make, message) => {
  expect(make).toThrow(message);
});
