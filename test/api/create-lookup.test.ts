import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createLookup, preview, RowmatchError } from '../../src/index.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { collector, failureOf, runText, STOCK } from '../harness.ts';

const stock = (options) => createLookup({ reference: { data: STOCK }, on: ['sku'], noMatch: 'ignore', ...options });
const INPUT = 'sku\nK1\n';

describe('run', () => {
  test.each([
    ['a Blob', () => new Blob([INPUT])],
    ['an ArrayBuffer', () => new TextEncoder().encode(INPUT).buffer],
    ['a view into a larger buffer', () => Buffer.from(`xx${INPUT}yy`).subarray(2, -2)],
    ['a stream', () => new Blob([INPUT]).stream()],
    ['a Response', () => new Response(INPUT)],
    ['objects', () => [{ sku: 'K1' }]],
    ['arrays', () => [['sku'], ['K1']]],
    ['a gzipped File', () => new File([gzipSync(INPUT)], 'input.csv.gz')],
  ])('reads %s', async (_, data) => {
    expect((await runText({ data: data() })).match).toBe('sku,bin\nK1,north\n');
  });

  test('takes a string as content, and refuses a path', async () => {
    expect((await failureOf(runText('orders.csv'))).code).toBe('unknown_column');
    expect((await failureOf(runText({ file: 'orders.csv' }))).message).toContain('rowmatch/node');
  });

  test('refuses a Response that is an error page', async () => {
    expect(await failureOf(runText({ data: new Response(INPUT, { status: 404 }) }))).toMatchObject({
      code: 'io_failed',
      source: 'input',
    });
  });

  test('refuses to route rows to an output that is not connected', async () => {
    const lookup = await stock({ noMatch: 'no-match-output' });
    const error = await failureOf(lookup.run({ data: INPUT }, { output: { match: collector().stream } }));
    expect(error).toBeInstanceOf(RowmatchError);
    expect(error).toMatchObject({ code: 'invalid_job', message: expect.stringContaining('output.noMatch') });
  });

  test('finds the input columns anew for each run', async () => {
    const lookup = await stock();
    const outputs = [collector(), collector()];
    await Promise.all(
      ['a;sku\n1;K1\n', 'SKU|b\nK2|2\n'].map((data, at) =>
        lookup.run({ data }, { output: { match: outputs[at].stream } }),
      ),
    );
    expect(outputs.map(({ text }) => text())).toEqual(['a;sku;bin\n1;K1;north\n', 'SKU|b|bin\nK2|2|south\n']);
  });

  test('ends its progress with the totals', async () => {
    const seen = [];
    await runText('sku\nK1\nK9\n', { noMatch: 'drop' }, { onProgress: (progress) => seen.push(progress) });
    expect(seen.at(-1)).toEqual({
      source: 'input',
      rows: 2,
      bytes: 10,
      totalBytes: 10,
      outputs: { match: 1, noMatch: 0, error: 0, dropped: 1 },
    });
  });

  test('is cancelled while it waits for a silent input, by its signal or by close', async () => {
    const lookup = await stock();
    const start = (signal) =>
      failureOf(lookup.run({ data: new ReadableStream() }, { output: { match: collector().stream }, signal }));
    const controller = new AbortController();
    const [first, second] = [start(controller.signal), start()];
    controller.abort();
    expect((await first).code).toBe('aborted');
    await lookup.close();
    expect((await second).code).toBe('aborted');
    expect((await failureOf(lookup.get({ sku: 'K1' }))).message).toContain('closed');
  });

  test('describes each kind of error row', async () => {
    const lookup = {
      reference: 'sku,bin\n1,north\n',
      on: [{ input: 'sku', type: 'integer' }],
      noMatch: 'error-output',
      add: [{ column: 'bin', maxLength: 2, onTruncate: 'error-output' }],
    };
    const { error } = await runText('n,sku\na,1\nb,2\nc,x\nd,1,"y"\n', lookup, { onBadRow: 'error-output' });
    expect(error.split('\n')).toEqual([
      'n,sku,ErrorCode,ErrorColumn,ErrorDescription',
      'a,1,-1071628257,3,"Line 2: the value for the column ""bin"" is longer than 2 characters."',
      'b,2,-1071607778,0,Line 3: lookup1 finds no row in its reference for this key.',
      'c,x,-1071607681,2,"Line 4: the column ""sku"" does not read as integer: x"',
      'd,1,-1071607676,0,"Line 5: more fields than the 2 columns: d,1,""y"""',
      '',
    ]);
  });

  test('keeps the cache within the bytes of keys and values plus 48 a row', async () => {
    const rows = Array.from({ length: 50_000 }, (_, at) => [`K${at}`, 'v'.repeat(at % 300)]);
    const { report } = await runText(INPUT, { reference: `sku,bin\n${rows.join('\n')}` });
    expect(report.lookups[0].cacheBytes).toBeLessThan(rows.flat().join('').length + 48 * rows.length);
  });

  test('past sizeMB, points to the partial cache and the rule that keeps the answers', async () => {
    const reference = `sku,bin\n${Array.from({ length: 5000 }, (_, at) => `K${at},x`).join('\n')}`;
    const error = await failureOf(runText(INPUT, { reference, cache: { sizeMB: 0.05 } }, { use: [duckdb()] }));
    expect(error).toMatchObject({
      code: 'out_of_memory',
      message: expect.stringMatching(/cache: "partial".*compare: "strict"/),
    });
  });
});

describe('transform', () => {
  test('enriches a stream and reports', async () => {
    const stream = (await stock()).transform({ input: { columns: ['sku'] }, output: { delimiter: ';' } });
    expect(await new Response(new Blob(['K2\n']).stream().pipeThrough(stream)).text()).toBe('sku;bin\nK2;south\n');
    expect((await stream.report).rows).toBe(1);
  });

  test.each([
    ['no_match', {}],
    ['invalid_job', { output: { delimter: ';' } }],
  ])('errors its readable side on %s', async (code, options) => {
    const stream = (await stock({ noMatch: 'fail' })).transform(options);
    expect(
      (await failureOf(new Blob(['sku\nK9\n']).stream().pipeThrough(stream).pipeTo(new WritableStream()))).code,
    ).toBe(code);
  });

  test('stops when its reader leaves', async () => {
    const stream = (await stock()).transform();
    await stream.readable.cancel();
    expect((await failureOf(stream.report)).code).toBe('io_failed');
  });

  test('reads no further than its reader allows', async () => {
    let pulls = 0;
    const pull = (controller) => controller.enqueue(Buffer.from(pulls++ === 0 ? INPUT : 'K1\n'.repeat(1000)));
    const reader = new ReadableStream({ pull }).pipeThrough((await stock()).transform()).getReader();
    await reader.read();
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect(pulls).toBeLessThan(10);
    await reader.cancel();
  });
});

describe('get and enrich', () => {
  test('get gives the added columns, or undefined whatever the disposition', async () => {
    const lookup = await stock({ noMatch: 'fail' });
    expect(await lookup.get({ sku: 'K1', other: 1 })).toEqual({ bin: 'north' });
    expect(await lookup.get({ sku: 'K9' })).toBeUndefined();
  });

  test('enrich routes copies and leaves other members untouched', async () => {
    const when = new Date();
    const rows = [{ sku: 'K2', when }, { sku: 'K9' }, {}];
    const { match, noMatch, error, report } = await (
      await stock({ noMatch: 'no-match-output', matchedColumn: 'found' })
    ).enrich(rows);
    expect({ match, noMatch, error }).toEqual({
      match: [{ sku: 'K2', when, bin: 'south', found: true }],
      noMatch: [{ sku: 'K9' }, {}],
      error: [],
    });
    expect(match[0].when).toBe(when);
    expect(rows[0]).toEqual({ sku: 'K2', when });
    expect(report.rows).toBe(3);
  });

  test('a number finds its text, by a dotted path too, and an unsafe one is refused', async () => {
    const lookup = await createLookup({
      reference: { data: 'id,v\n42,a\n9007199254740993,b\n' },
      on: [{ input: 'user.id', reference: 'id' }],
    });
    expect(await lookup.get({ user: { id: 42 } })).toEqual({ v: 'a' });
    expect(await lookup.get({ user: { id: 9007199254740993n } })).toEqual({ v: 'b' });
    expect((await failureOf(lookup.get({ user: { id: 2 ** 53 + 2 } }))).code).toBe('invalid_key');
  });

  test('rows as a reference keep their numbers and booleans, and tell NULL from the empty string', async () => {
    const data = [
      { sku: '', price: 1.5, sold: true, note: '' },
      { sku: null, price: 1e-7, sold: false, note: null },
    ];
    const lookup = await createLookup({ reference: { data }, on: ['sku'] });
    expect(await lookup.get({ sku: '' })).toEqual({ price: 1.5, sold: true, note: '' });
    expect(await lookup.get({})).toEqual({ price: 1e-7, sold: false, note: null });
  });

  test('replace sets a nested member in a copy, and a miss leaves it with its type', async () => {
    const rows = [
      { sku: 'K1', place: { bin: 1, row: 2 } },
      { sku: 'K9', place: { bin: 3 } },
    ];
    const { match } = await (await stock({ add: [{ column: 'bin', replace: 'place.bin' }] })).enrich(rows);
    expect(match.map(({ place }) => place)).toEqual([{ bin: 'north', row: 2 }, { bin: 3 }]);
    expect(rows[0].place.bin).toBe(1);
  });

  test('a column named __proto__ stays a member', async () => {
    const added = await (await stock({ reference: { data: 'sku,__proto__\nK1,x\n' } })).get({ sku: 'K1' });
    expect(Object.entries(added)).toEqual([['__proto__', 'x']]);
    const { match } = await (await stock()).enrich([JSON.parse('{"sku":"K1","__proto__":{"isAdmin":true}}')]);
    expect(Object.keys(match[0])).toEqual(['sku', '__proto__', 'bin']);
    expect(match[0].isAdmin).toBeUndefined();
  });
});

test('preview gives the columns and first rows under a title', async () => {
  expect(await preview({ data: 'Stock;;\nsku;bin;n\nK1;;1\nK2;b;2\n' }, { rows: 1 })).toMatchObject({
    columns: [{ name: 'sku' }, { name: 'bin' }, { name: 'n' }],
    rows: [['K1', null, '1']],
    delimiter: ';',
    headerLine: 2,
    warnings: [{ code: 'skipped_lines' }],
  });
});
