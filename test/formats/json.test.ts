import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createLookup } from '../../src/index.ts';
import { failureOf, runText } from '../harness.ts';
import { chunksOf, json, jsonLines, read, write } from './harness.ts';

/** Adds the city Ulm to every object. */
async function enrich(data, from = 'json', to = from, lookup = {}) {
  const reference = 'id,city\n,Ulm\n1,Ulm\n';
  const options = { output: { format: to } };
  return (await runText({ data, format: from }, { reference, on: ['id'], ...lookup }, options)).match;
}

describe('reading a table', () => {
  test('a number is its source text, and a missing member is NULL', async () => {
    const text =
      '\ufeff[{"id": 9007199254740993123, "p": 3.10, "7": true},\r\n\r\n {"p": 1e2, "s": "a\\"\\\\", "id": null}]';
    for (const size of [1, 3, 100]) {
      const { columns, rows } = await read(json, text, {}, size);
      expect(columns).toEqual([
        { name: 'id', type: 'decimal', isJson: true },
        { name: 'p', type: 'decimal', isJson: true },
        { name: '7', type: 'boolean' },
        { name: 's' },
      ]);
      expect(rows).toEqual([
        ['9007199254740993123', '3.10', 'true', null],
        [null, '1e2', null, 'a"\\'],
      ]);
    }
  });

  test('a dotted path finds a nested member, unless a member has that very name', async () => {
    const text = '{"a":{"b":{"c":1.0}}}\n{"a":{"b":{"c":2}},"a.b.c":3}\n{"a":1}\n{"a":{"b.c":4}}';
    const { names, rows } = await read(jsonLines, text, { named: ['a.b.c'] });
    expect(rows.map((row) => row[names.indexOf('a.b.c')])).toEqual(['1.0', '3', null, '4']);
  });

  test('names that objects inherit are ordinary', async () => {
    const { rows } = await read(jsonLines, '{"__proto__":"p","constructor":1}\n{}');
    expect(rows).toEqual([
      ['p', '1'],
      [null, null],
    ]);
  });

  test('a name that no object has is NULL in an input, and no column of a reference', async () => {
    expect((await read(json, '[{"ID":1}]', { named: ['id', 'x'], output: 'csv' })).names).toEqual(['ID', 'x']);
    expect((await read(json, '[{"ID":1}]', { named: ['id', 'x'] })).names).toEqual(['ID']);
    expect((await read(json, '[]', { named: ['id'] })).names).toEqual(['id']);
  });

  test('a member that appears after the survey stops the run, unless it is not needed', async () => {
    const text = `${`{"a":"${'x'.repeat(2 ** 20)}"}\n`.repeat(5)}{"late":1}`;
    await expect(read(jsonLines, text, { output: 'csv' })).rejects.toMatchObject({ code: 'field_count', line: 6 });
    expect((await read(jsonLines, text, { output: 'csv', isNeeded: (name) => name === 'a' })).rows).toHaveLength(6);
  });

  test.each([
    ['', 'empty_file', undefined],
    ['[{"a":1},\n2]', 'invalid_file', 2],
    ['[{"a":1}\n{"a":1}]', 'invalid_file', 2],
    ['[{"a":1},\n]', 'invalid_file', 2],
    ['[{"a":1},\n{"a":01}]', 'invalid_file', 2],
    ['[{"a":1},\n{"a":"x\n"}]', 'invalid_file', 2],
    ['[{"a":1},\n{"a":', 'invalid_file', 2],
    ['[{"a":1}\n', 'invalid_file', 2],
    ['[]\n[]', 'invalid_file', 2],
    ['[{"a":1},\n{"a":1},\n{"a":"caf\xe9"}]', 'invalid_encoding', 3],
    ['[{"a":"\xc3\xa9"},\n\xc3\n\n]', 'invalid_encoding', 2],
  ])('%j is %s', async (text, code, line) => {
    for (const size of [1, 8, 12, 100]) {
      const error = await read(json, Buffer.from(text, 'latin1'), {}, size).catch((thrown) => thrown);
      expect([error.code, error.line]).toEqual([code, line]);
    }
  });

  test('JSON Lines without a line are no reference', async () => {
    await expect(read(jsonLines, '\n', { origin: { source: 'reference' } })).rejects.toMatchObject({
      code: 'empty_file',
    });
  });

  test('a cut line is reported at once', async () => {
    await expect(read(jsonLines, '{}\n{"a":1,\n{"a":2}\n')).rejects.toThrow(/Line 2 .* not closed/);
  });

  test('a row is limited in bytes', async () => {
    await expect(read(json, `[{"a":"${'é'.repeat(2 ** 23)}"}]`)).rejects.toMatchObject({ code: 'limit_exceeded' });
    await expect(read(json, `[{"a":"${'x'.repeat(2 ** 24 + 1)}`)).rejects.toMatchObject({ code: 'limit_exceeded' });
  });
});

describe('passing objects through', () => {
  test('members stay untouched and added ones follow', async () => {
    expect(await enrich('[{"id": 1.50, "n":"\\u00e9" },{}]')).toBe(
      '[\n{"id": 1.50, "n":"\\u00e9","city":null },\n{"city":"Ulm"}\n]\n',
    );
  });

  test('the shape is kept', async () => {
    expect(await enrich('{"id":1}')).toBe('{"id":1,"city":"Ulm"}\n');
    expect(await enrich(' [ ] ')).toBe('[]\n');
    expect(await enrich('', 'jsonl')).toBe('');
    expect(await enrich('{"id":1}', 'jsonl', 'json', { add: [] })).toBe('[\n{"id":1}\n]\n');
    expect(await enrich('[{\r\n  "id": 1\r\n}]', 'json', 'jsonl')).toBe('{"id": 1,"city":"Ulm"}\n');
  });

  test("an object's own member keeps its name", async () => {
    expect(await enrich('{"city":1}')).toBe('{"city":1,"city_ref":"Ulm"}\n');
    expect(await enrich('{"id":1}\n{"\\u0063ity":1,"city_ref":2}', 'jsonl')).toBe(
      '{"id":1,"city":"Ulm"}\n{"\\u0063ity":1,"city_ref":2,"city_ref2":"Ulm"}\n',
    );
  });

  test.each([
    ['the first object', { data: '{"id":1,"city":1}\n{"id":1}' }],
    ['a later object', { data: '{"id":1}\n{"id":1,"city":1}\n{"id":1,"city":2}' }],
    ['a later file', { files: [{ data: '{"id":1}' }, { data: '{"id":1,"city":1}' }] }],
  ])('a name that is taken in %s gives one warning', async (_, input) => {
    const lookup = { reference: 'id,city\n1,Ulm\n', on: ['id'] };
    const { report } = await runText({ ...input, format: 'jsonl' }, lookup, { output: { format: 'jsonl' } });
    expect(report.warnings).toMatchObject([{ code: 'renamed_column', message: expect.stringContaining('"city"') }]);
  });

  test('the start of a path that no object has is not offered in its place', async () => {
    const lookup = { reference: 'id,city\n1,Ulm\n', on: [{ input: 'c.k', reference: 'id' }], noMatch: 'ignore' };
    const { report } = await runText({ data: '{"c":{"key":1}}', format: 'jsonl' }, lookup);
    expect(report.warnings).toMatchObject([{ code: 'absent_key', message: expect.not.stringContaining('Did you') }]);
  });

  test('a replaced member is overwritten in place, and left alone on a miss', async () => {
    const text = '{"a":{"b": 1 ,"c":2}}\n{"id":2,"a":{"b":1.0}}\n{"a":{}}\n{"id":2}\n{"a":7}';
    expect(await enrich(text, 'jsonl', 'jsonl', { add: [{ column: 'city', replace: 'a.b' }] })).toBe(
      '{"a":{"b": "Ulm" ,"c":2}}\n{"id":2,"a":{"b":1.0}}\n{"a":{"b":"Ulm"}}\n{"id":2}\n{"a":7,"a.b":"Ulm"}\n',
    );
  });

  test('a row is answered before the next arrives, and stopping ends the source', async () => {
    const lookup = await createLookup({ reference: { data: 'id,v\n7,x\n' }, on: ['id'] });
    const { readable, writable, report } = lookup.transform({ input: { format: 'json' } });
    const writer = writable.getWriter();
    writer.write(Buffer.from('[{"id":7}'));
    const reader = readable.getReader();
    expect(String(Buffer.from((await reader.read()).value))).toBe('[\n{"id":7,"v":"x"}');
    await reader.cancel();
    expect((await failureOf(report)).code).toBe('io_failed');
    expect(
      await writer.closed.then(
        () => 'open',
        () => 'ended',
      ),
    ).toBe('ended');
  });

  test.each(['csv', 'jsonl'])('each object spells its key in its own way, on the way to %s', async (format) => {
    const data = '{"x":1}\n{"SKU":"K1"}\n{"sku":"K2","SKU":"K9"}\n{"sku":"K9","SKU":"K1"}\n';
    const { report } = await runText({ data, format: 'jsonl' }, {}, { output: { format } });
    expect([report.lookups[0].matched, report.warnings]).toEqual([2, []]);
  });

  test('any objects survive at any chunk size', async () => {
    const objects = fc.array(fc.dictionary(fc.string({ unit: 'grapheme' }), fc.jsonValue()));
    const property = fc.asyncProperty(
      objects,
      fc.nat(2),
      fc.integer({ min: 1, max: 50 }),
      async (all, indent, size) => {
        const text = JSON.stringify(all, null, indent);
        const passed = await enrich(ReadableStream.from(chunksOf(text, size)), 'json', 'json', { add: [] });
        expect(JSON.parse(passed)).toEqual(JSON.parse(text));
        const { names, rows } = await read(json, JSON.stringify(all), {}, size);
        const cellOf = (value: unknown) =>
          value === null || typeof value === 'string' ? value : JSON.stringify(value);
        expect(rows).toEqual(
          all.map((one) => names.map((name) => (Object.hasOwn(one, name) ? cellOf(one[name]) : null))),
        );
      },
    );
    await fc.assert(property, { seed: 6 });
  });

  test('accepts just the objects that JSON.parse accepts', async () => {
    const lookup = await createLookup({ reference: { data: 'id\n' }, on: ['id'], noMatch: 'ignore' });
    const token = fc.constantFrom(
      ...'{}[]:,"\\ \n\t-+.0eE1u',
      '"id":',
      '"a"',
      'true',
      'false',
      'null',
      '\\u00e9',
      'é',
      '\0',
    );
    const edit = fc.tuple(fc.nat(), fc.nat(2), token);
    const property = fc.asyncProperty(fc.jsonValue(), fc.array(edit, { maxLength: 2 }), async (value, edits) => {
      const edited = edits.reduce(
        (text, [at, length, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + length),
        JSON.stringify(value),
      );
      const data = `[{"id":${edited}}]`.toWellFormed();
      const parsed = await new Response(data).json().catch(() => undefined);
      const running = lookup.run({ data, format: 'json' }, { output: { match: new WritableStream() } });
      const outcome = await running.then(
        () => 'read',
        ({ code }) => code,
      );
      expect(outcome).toBe(parsed?.every((item) => item?.constructor === Object) ? 'read' : 'invalid_file');
    });
    await fc.assert(property, { seed: 7, numRuns: 2000 });
  });
});

describe('values keep their types', () => {
  const added = async (reference, lookup = {}) =>
    (await runText({ data: '{"sku":"b"}', format: 'jsonl' }, { reference, ...lookup })).match;

  test('in a column of several', async () => {
    const data = '{"sku":"a","v":"x","w":1}\n{"sku":"b","v":1.50,"w":{"n":[true]}}';
    expect(await added({ data, format: 'jsonl' })).toBe('{"sku":"b","v":1.50,"w":{"n":[true]}}\n');
  });

  test('past the survey', async () => {
    const data = `${`{"sku":"a","v":1,"p":"${'x'.repeat(2 ** 20)}"}\n`.repeat(17)}{"sku":"b","v":"123"}`;
    expect(await added({ data, format: 'jsonl' }, { add: ['v'] })).toBe('{"sku":"b","v":"123"}\n');
  });

  test('beside a default of another type', async () => {
    const reference = { data: [{ sku: 'a', v: 1.5 }] };
    const lookup = await createLookup({
      reference,
      on: ['sku'],
      add: [{ column: 'v', default: '0.00' }],
      noMatch: 'ignore',
    });
    expect((await lookup.enrich([{ sku: 'a' }, { sku: 'b' }])).match.map(({ v }) => v)).toEqual([1.5, '0.00']);
  });

  test('from JSON to objects, unless a number would lose digits', async () => {
    const data = '{"sku":"a","v":3.10,"w":true}\n{"sku":"b","v":9007199254740993,"w":"true"}\n{"sku":"c","v":1e999}';
    const lookup = await createLookup({ reference: { data, format: 'jsonl' }, on: ['sku'] });
    expect(await Promise.all([...'abc'].map((sku) => lookup.get({ sku })))).toEqual([
      { v: 3.1, w: true },
      { v: '9007199254740993', w: 'true' },
      { v: '1e999', w: null },
    ]);
  });

  test('from a function', async () => {
    const database = async (keys) => keys.map(() => [{ v: 1.5, w: true, x: '2' }]);
    const lookup = await createLookup({ reference: { database }, on: ['sku'], add: ['v', 'w', 'x'], cache: 'partial' });
    expect(await lookup.get({ sku: 'a' })).toEqual({ v: 1.5, w: true, x: '2' });
  });

  test('null stays NULL beside `nullText`', async () => {
    const file = (data) => ({ data, format: 'json', nullText: 'N/A' });
    const lookup = { reference: file('[{"sku":null,"v":"wrong"},{"sku":"","v":"empty"}]'), nullKeys: 'never' };
    const { match } = await runText(file('[{"sku":null},{"sku":"N/A"},{"sku":""}]'), lookup);
    expect(JSON.parse(match).map(({ v }) => v)).toEqual([null, null, 'empty']);
  });

  test('a key may be a getter of a class', async () => {
    class Order {
      get sku() {
        return 'K1';
      }
    }
    const lookup = await createLookup({ reference: { data: 'sku,bin\n,wrong\nK1,north\n' }, on: ['sku'] });
    expect(await lookup.get(new Order())).toEqual({ bin: 'north' });
  });
});

test('sparse objects under many columns are written in small parts', async () => {
  const first = Object.fromEntries(Array.from({ length: 2000 }, (_, at) => [`m${at}`, 1]));
  const data = `${JSON.stringify(first)}\n${'{}\n'.repeat(20_000)}`;
  const lookup = await createLookup({ reference: { data: 'm0\n' }, on: ['m0'], noMatch: 'ignore' });
  const sizes = [];
  const match = new WritableStream({ write: ({ length }) => void sizes.push(length) });
  expect((await lookup.run({ data, format: 'jsonl' }, { output: { match, format: 'csv' } })).rows).toBe(20_001);
  expect(Math.max(...sizes)).toBeLessThan(3 << 20);
});

describe('writing a table', () => {
  test('text stays a string, and typed cells keep their type where they fit it', async () => {
    const columns = [{ name: 'a' }, { name: 'b', type: 'decimal' }, { name: 'b' }, { name: 'b_2', type: 'boolean' }];
    const rows = [
      ['007', '3.10', 'x', 'true'],
      ['1', 'unknown', '', null],
    ];
    expect(String(await write(jsonLines, columns, rows))).toBe(
      '{"a":"007","b":3.10,"b_3":"x","b_2":true}\n{"a":"1","b":"unknown","b_3":"","b_2":null}\n',
    );
  });

  test("a reference's numbers, booleans and nested values keep their type", async () => {
    const text = '{"n":1.10,"b":false,"o":{"x":[1.0]},"s":"[1]"}\n';
    const { columns, rows } = await read(jsonLines, text);
    expect(String(await write(jsonLines, columns, rows))).toBe(text);
  });
});
