import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { createHandler } from '../../../src/adapters/edge/index.ts';
import { problemOf } from '../../../src/adapters/edge/problem.ts';
import { RowmatchError } from '../../../src/base/errors.ts';
import { lines, post } from './harness.ts';

const ROOT = 'http://localhost/';
const handlerOf = (data: string, options = {}) =>
  createHandler({ lookups: { reference: { data }, on: ['k'], noMatch: 'ignore' }, ...options });
const codesIn = (response: Response) => response.headers.get('rowmatch-warnings');

describe('the header of warnings', () => {
  const many = lines(50_000, () => 'a,1');

  test('has those of the reference and of the input, and is absent where there are none', async () => {
    const repeating = handlerOf('k,v\na,1\na,2\n');
    expect(codesIn(await repeating(new Request(ROOT, post('k,v\na,0\n'))))).toBe('duplicate_keys, renamed_column');
    expect(codesIn(await handlerOf('k,v\na,1\n')(new Request(ROOT, post('k\na\n'))))).toBeNull();
  });

  test('comes with the first GET, which loads, and with later ones', async () => {
    const repeating = handlerOf('k,v\na,1\na,2\n');
    for (const _ of [1, 2]) expect(codesIn(await repeating(new Request(`${ROOT}?k=a`)))).toBe('duplicate_keys');
  });

  test.each(['', '?output=match,noMatch'])('has those so far when the result %s streams', async (query) => {
    const reports = [];
    const handler = handlerOf('k,v\na,1\n', { onReport: (report) => reports.push(report) });
    const response = await handler(new Request(ROOT + query, post(`k,v\n${many.repeat(20)}a\n`)));
    expect(codesIn(response)).toBe('renamed_column');
    await response.arrayBuffer();
    expect(reports[0].warnings.map(({ code }) => code)).toContain('short_rows');
  });

  test('may be read by a page that may call', async () => {
    const handler = handlerOf('k,v\na,1\n', { cors: () => true });
    const { headers } = await handler(new Request(`${ROOT}?k=a`, { headers: { origin: 'https://shop.example' } }));
    expect(headers.get('access-control-expose-headers')).toBe('rowmatch-warnings');
  });
});

describe('an upload that stalls', () => {
  const handler = handlerOf('k,v\na,1\n', { stallSeconds: 0.2 });
  const stalling = (text: string) => new ReadableStream({ start: (stream) => stream.enqueue(Buffer.from(text)) });

  test.each([
    ['text/csv', {}, 'k\na\n'],
    ['text/csv', { 'content-encoding': 'gzip' }, '\x1f'],
    ['multipart/form-data; boundary=b', {}, '--b\r\n'],
  ])('gets 408 as %s %j', async (type, headers, start) => {
    const response = await handler(new Request(ROOT, post(stalling(start), type, headers)));
    expect(await response.json()).toMatchObject({ status: 408, detail: expect.stringContaining('0.2 seconds') });
  });

  test('fails a result that has started', async () => {
    const response = await handler(new Request(ROOT, post(stalling(`k\n${lines(50_000, () => 'a')}`))));
    await expect(response.text()).rejects.toThrow('Nothing of the body came');
  });

  test('is not one that is only slow', async () => {
    async function* slowly() {
      for (const line of ['k\n', ...Array(30).fill('a\n')]) yield await sleep(10, Buffer.from(line));
    }
    expect(await (await handler(new Request(ROOT, post(slowly())))).text()).toBe(`k,v\n${'a,1\n'.repeat(30)}`);
  });
});

test('only the download of a form has its formulas escaped, unless the handler says otherwise', async () => {
  const reference = 'k,v,n\na,=1+1,-5\n';
  const body = new FormData();
  body.set('rows', new File(['k\na\n'], 'rows.csv'));
  const textOf = async (init: RequestInit, output = {}) =>
    (await handlerOf(reference, { output })(new Request(ROOT, init))).text();
  expect(await textOf({ method: 'POST', body })).toMatch(/\na,"?'=1\+1"?,-5\n/);
  expect(await textOf({ method: 'POST', body }, { escapeFormulas: false })).toBe(reference);
  expect(await textOf(post('k\na\n'))).toBe(reference);
});

test.each(['ambiguous_header', 'ambiguous_value'])("%s is the caller's fault only in the input", (code) => {
  const statusIn = (source: string) => problemOf(new RowmatchError(code, 'Two ways.', { source, column: 'k' })).status;
  expect([statusIn('input'), statusIn('reference')]).toEqual([422, 500]);
});
