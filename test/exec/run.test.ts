import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import * as arrow from '@uwdata/flechette';
import { parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { describe, expect, test } from 'vitest';
import { createHandler } from '../../src/adapters/edge/index.ts';
import { buildCacheFile, createLookup, runJob } from '../../src/adapters/node/index.ts';
import { compareRules } from '../../src/index.ts';
import { collector, failureOf, runText, STOCK, scratch } from '../harness.ts';

const listOf = (files) => ({ files: Object.entries(files).map(([name, text]) => ({ data: new File([text], name) })) });

async function unusedOf(input, options, run) {
  const unused = collector();
  const { report } = await runText(input, { ...options, unused: unused.stream }, run);
  return [unused.text(), report.lookups[0].unusedRows];
}

describe('unused', () => {
  const bands = 'lo,hi,v\n1,5,a\n3,8,b\n1,5,c\n20,30,d\n';
  const range = { on: [], range: { input: 'n', from: 'lo', to: 'hi' }, reference: bands };
  const twice = 'sku,v\nA,1\nB,2\nA,3\nC,4\n';
  test.each([
    ['every row of a key', 'sku\nA\n', { reference: twice }, 'sku,v\nB,2\nC,4\n'],
    ['the last row wins', 'sku\nA\n', { reference: twice, duplicates: 'last' }, 'sku,v\nB,2\nC,4\n'],
    ['all', 'sku\nA\nC\n', { reference: twice, duplicates: 'all' }, 'sku,v\nB,2\n'],
    ['a sum', 'sku\nA\n', { reference: twice, add: [{ column: 'v', aggregate: 'sum', as: 's' }] }, 'sku,v\nB,2\nC,4\n'],
    ['split', 'sku\nC|A\n', { reference: twice, on: [{ input: 'sku', split: '|' }] }, 'sku,v\nB,2\n'],
    ['NULL keys', 'sku,x\n,1\na,2\n', { reference: 'v,sku\n1,\n2,A\n3, B\n', compare: 'ci' }, 'sku,v\n,1\n B,3\n'],
    ['no input row', 'sku\n', {}, STOCK],
    ['no unused row', 'sku\nK1\nK2\n', {}, 'sku,bin\n'],
    ['the winning range', 'n\n4\n', range, 'lo,hi,v\n3,8,b\n20,30,d\n'],
    ['every range that fits', 'n\n4\n', { ...range, duplicates: 'all' }, 'lo,hi,v\n20,30,d\n'],
    ['one bound', 'n\n2\n', { ...range, range: { input: 'n', from: 'lo' }, add: ['v'] }, 'lo,v\n3,b\n20,d\n'],
    [
      'prefixes',
      'sku\n441\n',
      { reference: 'sku,v\n4,a\n44,b\n,c\n44,d\n', on: [{ input: 'sku', match: 'prefix' }] },
      'sku,v\n4,a\n,c\n',
    ],
    [
      'every spelling of a fuzzy key',
      'sku\nacme tradng\n',
      { reference: 'sku\nAcme Trading\nZeta\nACME TRADING\n', on: [{ input: 'sku', match: 'fuzzy' }] },
      'sku\nZeta\n',
    ],
    [
      'each of several fuzzy matches',
      'sku\nacme trading\n',
      {
        reference: 'sku\nAcme Trading\nZeta\nAcme Tradings\n',
        on: [{ input: 'sku', match: 'fuzzy' }],
        fuzzy: { maxMatches: 2, minConfidence: 0 },
      },
      'sku\nZeta\n',
    ],
    [
      'every spelling of the winning term',
      'sku\nred wine and cheese\n',
      { reference: 'sku\nwine\nbread\nWINE\ncheese\n', on: [{ input: 'sku', match: 'term' }] },
      'sku\nbread\ncheese\n',
    ],
    [
      'a derived key',
      'sku\nx\n',
      { reference: 'sku,v\na@x,1\nb@y,2\nc,3\n', on: [{ input: 'sku', referenceTransform: { after: '@' } }] },
      'sku,v\nb@y,2\nc,3\n',
    ],
    ['a fallback', 'sku\nA\nb\n', { reference: `${twice}a,5\n`, fallback: { compare: 'ci' } }, 'sku,v\nC,4\na,5\n'],
    ['a fallback elsewhere', 'sku\nX\n', { fallback: { reference: { data: 'sku,bin\nX,1\n' } } }, STOCK],
    [
      'JSON on one line',
      'sku\nB\n',
      { reference: { data: '[{"sku":"A"},{"sku":"B"},{"sku":"C"}]', format: 'json' } },
      'sku\nA\nC\n',
    ],
    ['several files', 'sku\nA\n', { reference: listOf({ 'a.csv': 'sku\nA\n', 'b.csv': 'sku\nB\n' }) }, 'sku\nB\n'],
    ["the input's dialect", 'sku;n\r\nK1;1\r\n', {}, 'sku;bin\r\nK2;south\r\n'],
  ])('%s', async (_, input, options, expected) => {
    expect(await unusedOf(input, options)).toEqual([expected, expected.split('\n').length - 2]);
  });

  test('each run has its own, over many batches', async () => {
    const { path, read } = scratch();
    const rows = (keeps) => Array.from({ length: 5000 }, (_, n) => (keeps(n) ? `${n}\n` : '')).join('');
    const lookup = await createLookup({
      reference: { data: `n\n${rows(() => true)}` },
      on: ['n'],
      unused: path('u.csv'),
    });
    const run = (step) =>
      lookup.run({ data: `n\n${rows((n) => n % step === 0)}` }, { output: { match: collector().stream } });
    const reports = await Promise.all([run(2), run(5)]);
    expect(reports.map(({ lookups }) => lookups[0].unusedRows)).toEqual([2500, 4000]);
    await run(3);
    expect(read('u.csv')).toBe(`n\n${rows((n) => n % 3 > 0)}`);
    await lookup.close();
  });

  test('is refused where it could miss a row, or destroy a file', async () => {
    const { path } = scratch({ 'stock.csv': STOCK });
    const job = (options) => ({
      input: { data: 'sku\nK1\n' },
      lookups: [{ reference: { file: path('stock.csv') }, on: ['sku'], unused: path('u.csv'), ...options }],
      output: { match: path('out.csv') },
    });
    await expect(runJob(job({ fallback: { cache: 'none' } }))).rejects.toThrow('`unused` needs `cache: "full"`');
    await expect(runJob(job({ unused: path('stock.csv') }))).rejects.toThrow('would overwrite');
    await expect(runJob(job({ reference: { data: 'sku\nK9\n' } }))).rejects.toMatchObject({ code: 'no_match' });
    expect(existsSync(path('u.csv'))).toBe(false);
    expect(() => createHandler({ lookups: job({}).lookups })).toThrow('takes no `unused`');
  });
});

test('matchedByColumn stays with its row among the copies of a later lookup', async () => {
  const many = `sku,n\n${Array.from({ length: 1500 }, (_, n) => `K1,${n}\nK2,${n}\n`).join('')}`;
  const { match } = await runText('sku\nk1\nK2\nK3\n', [
    { name: 'exact', add: [], matchedByColumn: 'by', fallback: { compare: 'ci' } },
    { reference: many, add: [], compare: 'ci', duplicates: 'all' },
  ]);
  expect(match).toBe(`sku,by\n${'k1,fallback1\n'.repeat(1500)}${'K2,exact\n'.repeat(1500)}K3,\n`);
});

describe('the columns of the match output', () => {
  const csv = '"n",sku,note\n"1",K1,"a, b"\n2,K9,\n';
  const json = { data: '{"n":1.50,"sku":"K1","o":{"a":[1e3]}}\n{"n":"x","sku":"K2","o":null}\n', format: 'jsonl' };
  test.each([
    [csv, { columns: ['sku', 'n', 'note'] }, 'sku,n,note\nK1,"1","a, b"\nK9,2,\n'],
    [csv, { columns: [{ column: 'N', as: 'id' }, 'bin'] }, 'id,bin\n"1",north\n2,\n'],
    [csv, { omit: ['bin'] }, csv],
    [csv, { omit: ['note'] }, 'n,sku,bin\n"1",K1,north\n2,K9,\n'],
    [
      json,
      { columns: ['bin', 'o', 'n'] },
      '{"bin":"north","o":{"a":[1e3]},"n":1.50}\n{"bin":"south","o":null,"n":"x"}\n',
    ],
    [json, { omit: ['o'] }, '{"n":1.50,"sku":"K1","bin":"north"}\n{"n":"x","sku":"K2","bin":"south"}\n'],
    [json, { omit: ['bin'] }, json.data],
  ])('%#: %j', async (input, output, expected) => {
    expect((await runText(input, {}, { output })).match).toBe(expected);
  });

  test.each([
    ['{"a":1,"sku":"K1","b":2}', '{"sku":"K1"}'],
    ['{ "a" : 1 , "b" : {"a":2} , "sku":"K1", "c":1.0 }', '{"sku":"K1", "c":1.0 }'],
    ['{"sku":"K1", "\\u0061":"\\"", "b":[], "c":"b"}', '{"sku":"K1", "c":"b"}'],
    ['{"a":1,"b":2}', '{}'],
    ['{"sku":"K1","other":null}', '{"sku":"K1","other":null}'],
  ])('omit leaves the rest of %s as it was', async (object, expected) => {
    const input = { data: `{"a":0,"b":0,"sku":"K2"}\n${object}\n`, format: 'jsonl' };
    const { match } = await runText(input, { add: [] }, { output: { omit: ['a', 'b'] } });
    expect(match).toBe(`{"sku":"K2"}\n${expected}\n`);
  });

  test('the other outputs keep every column', async () => {
    const { noMatch } = await runText(csv, { noMatch: 'no-match-output' }, { output: { columns: ['bin'] } });
    expect(noMatch).toBe('"n",sku,note\n2,K9,\n');
  });

  test.each([
    [{ columns: ['bim'] }, 'Did you mean "bin"?'],
    [{ omit: ['x'] }, '`output.omit` names "x"'],
    [{ columns: ['n', { column: 'bin', as: 'n' }] }, 'two columns named "n"'],
    [{ omit: ['n', 'sku', 'note', 'bin'] }, 'leaves no column'],
    [{ omit: ['n'], columns: ['n'] }, 'not both'],
  ])('%j is refused', async (output, message) => {
    await expect(runText(csv, {}, { output })).rejects.toThrow(message);
  });
});

test('the edge handler chooses columns, and refuses a list of files', async () => {
  const lookups = { name: 'stock', reference: { data: STOCK }, on: ['sku'], matchedByColumn: 'by' };
  const handler = createHandler({ lookups, output: { columns: ['by', 'bin'] } });
  const post = { method: 'POST', body: 'sku\nK2\n', headers: { 'content-type': 'text/csv' } };
  expect(await (await handler(new Request('http://localhost/', post))).text()).toBe('by,bin\nstock,south\n');
  const reference = listOf({ 'a.csv': STOCK });
  expect(() => createHandler({ lookups: { ...lookups, reference } })).toThrow('takes no `files`');
});

describe('files', () => {
  test('may differ in dialect, order and format', async () => {
    const files = {
      'a.csv': 'n,sku\n"1",K1',
      'b.csv': '\ufeffn,sku\r\n"2",K2\r\n',
      'c.csv': 'Title\nSKU;n\nK1;3,5\n',
      'd.csv': 'n,sku\n',
      'e.jsonl': '{"sku":"K2","n":5}\n',
      'f.csv': 'sku\nK1\n',
      'g.csv': 'n,sku\n"7",K2\n',
    };
    const { match, report } = await runText({ ...listOf(files), fileColumn: 'from' });
    expect(match).toBe(
      'n,sku,from,bin\n"1",K1,a.csv,north\n"2",K2,b.csv,south\n"3,5",K1,c.csv,north\n5,K2,e.jsonl,south\n,K1,f.csv,north\n"7",K2,g.csv,south\n',
    );
    expect(report.warnings.map(({ code }) => code)).toEqual(['skipped_lines', 'missing_column']);
  });

  test('objects pass through, and are replaced in', async () => {
    const files = { 'a.json': '{"sku":"K1", "x":1.0}', 'b.jsonl': '{"y":[1],"x":2,"sku":"K2"}\n' };
    const add = [{ column: 'bin', replace: 'x' }];
    const { match } = await runText({ ...listOf(files), fileColumn: 'f' }, { add });
    expect(match).toBe(
      '[\n{"sku":"K1", "x":"north","f":"a.json"},\n{"y":[1],"x":"south","sku":"K2","f":"b.jsonl"}\n]\n',
    );
    const mixed = await runText(listOf({ 'a.jsonl': '{"sku":"K1","x":1}\n', 'b.csv': 'x,sku\nabc,K2\n' }), { add: [] });
    expect(mixed.match).toBe('{"sku":"K1","x":1}\n{"sku":"K2","x":"abc"}\n');
  });

  test('the file column is a key, also for a source that is asked', async () => {
    const database = async (keys) => keys.map(([f]) => [{ f, size: f.length }]);
    const input = { ...listOf({ 'a.csv': 'n\n1\n', 'bb.csv': 'n\n2\n3\n' }), fileColumn: 'f' };
    const { match } = await runText(input, { reference: { database }, on: ['f'], add: ['size'], cache: 'none' });
    expect(match).toBe('n,f,size\n1,a.csv,5\n2,bb.csv,6\n3,bb.csv,6\n');
  });

  const first = 'sku,n\nK1,1\nK2,2\n';
  const typed = { on: [{ input: 'n', type: 'integer' }] };
  test.each([
    ['input', 'sku,n\nK9,1\n', { noMatch: 'fail' }, 'no_match', 2],
    ['input', 'n,sku\n1,K1\n1,K1,x\n', {}, 'field_count', 3],
    ['reference', 'n,sku\nx,K3\n', typed, 'invalid_key', 2],
    ['reference', 'sku,n\nK3,3\n!!,4\n', { on: [{ input: 'sku', match: 'term' }] }, 'invalid_key', 3],
    ['reference', 'sku,n\nK3,3\nK1,4\n', { duplicates: 'fail' }, 'duplicate_key', 3],
  ])('an error in the %s names its file and line: %j', async (source, second, options, code, line) => {
    const list = listOf({ 'a.csv': first, 'b.csv': second, 'c.csv': 'sku,n\n' });
    const run = source === 'input' ? runText(list, options) : runText(first, { ...options, reference: list });
    expect((await failureOf(run)).toJSON()).toMatchObject({
      code,
      source,
      file: 'b.csv',
      line,
      message: expect.stringContaining('b.csv'),
    });
  });

  test('a comparison names the file of a reference key, and its own line', async () => {
    const reference = listOf({ 'a.csv': 'sku\nK1\nK2\n', 'b.csv': 'sku\nK3\nK4\n' });
    const { differences, unmatched } = await compareRules(
      { data: 'sku\nk3\n K4\n' },
      { reference, on: ['sku'] },
      { rules: ['strict', 'ci'] },
    );
    expect(differences[0].matches.ci).toEqual({ key: ['K3'], file: 'b.csv', line: 2 });
    expect(unmatched[0].nearest).toEqual({ key: ['K4'], file: 'b.csv', line: 3 });
  });

  test('globs are sorted, and guarded', async () => {
    const { folder, path, read } = scratch({ 'stock.csv': STOCK, 'out.csv': 'old' });
    mkdirSync(path('in (1)/deep'), { recursive: true });
    for (const name of ['b.csv', 'a.csv', '.hidden.csv', 'deep/c.csv'])
      writeFileSync(path(`in (1)/${name}`), 'sku\nK1\n');
    const run = (files, match = 'out.csv') => {
      const lookups = [{ reference: { files: ['sto?k.csv'] }, on: ['sku'], add: [] }];
      writeFileSync(
        path('job.json'),
        JSON.stringify({ input: { files, fileColumn: 'f' }, lookups, output: { match } }),
      );
      return runJob(path('job.json'));
    };
    writeFileSync(path('bad.txt'), 'sku\nK9\n');
    await expect(run(['in (1)/*.csv', 'bad.txt'])).rejects.toMatchObject({ file: path('bad.txt'), line: 2 });
    await expect(run(['in (1)/*.tsv'])).rejects.toThrow('no file matches');
    await expect(run(['in (1)/**'], 'in (1)/deep/new.csv')).rejects.toThrow('a later run would read it');
    await expect(run(['in (1)/a.csv', 'in (1)/b.csv'], 'in (1)/b.csv')).rejects.toThrow('would overwrite');
    expect([read('out.csv'), readdirSync(folder).length]).toEqual(['old', 5]);
    await run(['in (1)/b.csv', 'in (1)/**/*.csv']);
    expect(read('out.csv')).toBe('sku,f\nK1,b.csv\nK1,a.csv\nK1,c.csv\n');
  });
});

test.each(['parquet', 'arrow'])(
  '%s keeps its values through chosen columns, lists of files and unused',
  async (format) => {
    const rows = [1, 2, 3].map((n) => ({
      sku: `K${n}`,
      f: n / 3,
      l: [n, 2],
      big: 2n ** 60n + BigInt(n),
      t: new Date(1e12 + n),
    }));
    const types = {
      sku: arrow.utf8(),
      f: arrow.float64(),
      l: arrow.list(arrow.int32()),
      big: arrow.int64(),
      t: arrow.timestamp(),
    };
    const columns = Object.keys(types).map((name) => [name, rows.map((row) => row[name])]);
    const { path } = scratch({
      'source.arrow': arrow.tableToIPC(arrow.tableFromArrays(columns, { types }), { format: 'file' }),
    });
    const copy = (input, match, options = {}, output = {}) =>
      runJob({
        input,
        lookups: [{ reference: { data: STOCK }, on: ['sku'], add: [], noMatch: 'ignore', ...options }],
        output: { match: path(`${match}.${format}`), ...output },
      });
    async function rowsIn(name) {
      const bytes = new Uint8Array(readFileSync(path(`${name}.${format}`)));
      if (format === 'parquet') return parquetReadObjects({ file: bytes.buffer, compressors });
      const table = arrow.tableFromIPC(bytes, { useBigInt: true, useDate: true });
      return table
        .toArray()
        .map((row) =>
          Object.fromEntries(
            Object.entries(row).map(([key, value]) => [key, ArrayBuffer.isView(value) ? [...value] : value]),
          ),
        );
    }
    const file = path(`in.${format}`);
    await copy({ file: path('source.arrow') }, 'in');

    const chosen = ['t', { column: 'l', as: 'list' }, 'bin', 'big', { column: 'l', as: 'again' }];
    const expected = rows.map(({ t, l, big }, at) => ({
      t,
      list: l,
      bin: ['north', 'south', null][at],
      big,
      again: l,
    }));
    await copy({ file }, 'chosen', { add: ['bin'] }, { columns: chosen });
    expect((await rowsIn('chosen')).map(Object.entries)).toEqual(expected.map(Object.entries));
    await copy({ file }, 'some', { add: ['bin'], noMatch: 'drop' }, { columns: chosen });
    expect(await rowsIn('some')).toEqual(expected.slice(0, 2));
    await copy({ files: [file, { data: new File([readFileSync(file)], `again.${format}`) }] }, 'both');
    expect(await rowsIn('both')).toEqual([...rows, ...rows]);
    await copy({ data: 'sku\nK2\n' }, 'out', { reference: { file }, add: undefined, unused: path(`unused.${format}`) });
    expect(await rowsIn('unused')).toEqual([rows[0], rows[2]]);
  },
);

test('enrich warns of the files that it does not write', async () => {
  const [unused, keyCounts] = [collector().stream, collector().stream];
  const lookup = await createLookup({ reference: { data: STOCK }, on: ['sku'], unused, keyCounts });
  const { report } = await lookup.enrich([{ sku: 'K1' }]);
  await lookup.close();
  expect(report.warnings).toMatchObject(
    ['unused', 'keyCounts'].map((option) => ({ code: 'unwritten_file', cures: [{ option }] })),
  );
});

describe('a message gives the true line, with its file', () => {
  const json = '[{"sku":"A"},{"sku":"B"},{"sku":"C"},\n{"sku":"D"},{"sku":"B"}]';
  const failure = (options) => failureOf(runText('sku\nA\n', { duplicates: 'fail', ...options }));

  test('where JSON has several rows on a line', async () => {
    const listed = await failure({ reference: listOf({ 'a.json': '[{"sku":"X"},{"sku":"Y"}]', 'b.json': json }) });
    expect(listed.message).toMatch(/^Line 2 of the reference b.json: the key "B" equals "B" on line 1 of b.json/);
    const kept = await failure({ reference: { data: new File([json], 'b.json') }, unused: collector().stream });
    expect(kept.message).toMatch(/^Line 2 of the reference b.json: the key "B" equals "B" on line 1 under/);
  });

  test('for a bound that is not like the others', async () => {
    const reference = listOf({ 'a.csv': 'lo,hi\n1,5\n', 'b.csv': 'lo,hi\n6,9\n10,NA\n' });
    const run = runText('n\n2\n', { reference, on: [], range: { input: 'n', from: 'lo', to: 'hi' } });
    expect((await failureOf(run)).message).toMatch(/^Line 3 of the reference b.csv: "NA" .*\(line 2 of a.csv\)/);
  });

  test('in the build of a paged cache file', async () => {
    const reference = listOf({ 'a.csv': STOCK, 'b.csv': 'sku,bin\nK2,east\n' });
    const build = buildCacheFile({ reference, on: ['sku'], duplicates: 'fail' }, collector().stream, { paged: true });
    expect((await failureOf(build)).message).toMatch(/^Line 2 of the reference b.csv: .* on line 3 of a.csv/);
  });

  test('for the input keys of a comparison', async () => {
    const input = listOf({ 'a.csv': 'sku\nK1\nx\n', 'b.csv': 'sku\nx\n', 'c.csv': 'sku\nk2\ny\n' });
    const output = collector();
    const lookup = { reference: listOf({ 'r.csv': 'sku\nK1\n', 's.csv': 'sku\nK2\n' }), on: ['sku'] };
    const found = await compareRules(input, lookup, { rules: ['strict', 'ci'], output: output.stream });
    expect([...found.differences, ...found.unmatched]).toMatchObject([
      { key: ['k2'], line: 2, file: 'c.csv' },
      { key: ['x'], line: 3, file: 'a.csv' },
      { key: ['y'], line: 3, file: 'c.csv' },
    ]);
    expect(output.text()).toMatch(/k2,1,2 of c.csv,.*K2,2 of s.csv/);
  });
});
