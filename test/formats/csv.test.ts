import { describe, expect, test } from 'vitest';
import { failureOf, runText } from '../harness.ts';

describe('the header is found', () => {
  test.each([
    ['under a padded title that is the key name', 'Sku,\nsku,n\nK1,1\n', 'sku,n,bin\nK1,1,north\n'],
    ['under a one-word title, with another delimiter', 'Sku\nsku;n\nK1;1\n', 'sku;n;bin\nK1;1;north\n'],
    ['under a title with an open quote', '"Stock\nsku,n\nK1,1\n', 'sku,n,bin\nK1,1,north\n'],
    ['when its names hold other delimiters', 'a, b, c;sku\n1;K1\n', 'a, b, c;sku;bin\n1;K1;north\n'],
    ['when a name spans lines', '"a\nb",sku\n1,K1\n', '"a\nb",sku,bin\n1,K1,north\n'],
    ['under a quoted sep= line', '"sep=|"\nsku|a,b\nK1|1\n', 'sku|a,b|bin\nK1|1|north\n'],
    ['with no rows and no line end', 'sku,n', 'sku,n,bin\n'],
    [
      'with a space after each delimiter, before quotes too',
      'n, sku\n"1, 2", "K1"\n',
      'n, sku, bin\n"1, 2", "K1", north\n',
    ],
  ])('%s', async (_, input, output) => {
    expect((await runText(input)).match).toBe(output);
  });

  test('at skipLines, with no warning, and lines still count from the top', async () => {
    const input = { data: 'sku,n\nsku,n\nK9,1\n', skipLines: 1 };
    expect((await runText(input)).report).toMatchObject({ rows: 1, warnings: [] });
    expect((await failureOf(runText(input, { noMatch: 'fail' }))).line).toBe(3);
  });
});

test.each([
  ['UTF-16 with a BOM', Buffer.from('\ufeffsku\nK1\n', 'utf16le'), {}, 1],
  ['UTF-16 with none', Buffer.from('sku\nK1\n', 'utf16le'), {}, 1],
  ['Windows-1252 in the header', Buffer.from('sku,größe\nK1,1\n', 'latin1'), {}, 1],
  ['a character cut by the end', Buffer.from('sku\nK1\nä').subarray(0, -1), {}, 3],
  ['half a surrogate pair in named UTF-16', Buffer.from('sku\nK1\n\ud800x\n', 'utf16le'), { encoding: 'utf-16le' }, 3],
])('%s is invalid_encoding at its line', async (_, data, options, line) => {
  expect(await failureOf(runText({ data, ...options }))).toMatchObject({
    code: 'invalid_encoding',
    line,
    message: expect.stringContaining('`encoding'),
  });
});

test.each(['"\r\n"', '\u00a0'])('with `columns`, a first row of %j alone sets the dialect', async (space) => {
  const input = { data: `${space};\r\n`, columns: ['sku', 'n'] };
  expect((await runText(input, { noMatch: 'ignore' })).match).toBe(`sku;n;bin\r\n${space};;\r\n`);
});

test('JSON may be in another encoding too', async () => {
  const input = { data: Buffer.from('\ufeff{"sku":"K1","n":1.0}', 'utf16le'), format: 'json', encoding: 'utf-16le' };
  const lookup = {
    reference: { data: '{"sku":"K1","price":1.5}', format: 'json' },
    add: [{ column: 'price', replace: 'n' }],
  };
  expect((await runText(input, lookup)).match).toBe('{"sku":"K1","n":1.5}\n');
});

test('with quote: null, quotes are text, in added values too', async () => {
  const reference = 'sku,bin\n"""K",5" shelf\n';
  expect((await runText({ data: 'sku\tn\n"K\t1\n', quote: null }, { reference })).match).toBe(
    'sku\tn\tbin\n"K\t1\t5" shelf\n',
  );
});

test('another delimiter quotes cells anew, and keeps the text of a NULL', async () => {
  const { match } = await runText(
    { data: 'sku,a,b\r\n"K1",x;y,\\N\r\n', nullText: '\\N' },
    {},
    { output: { delimiter: ';', bom: true } },
  );
  expect(match).toBe('\ufeffsku;a;b;bin\r\nK1;"x;y";\\N;north\r\n');
});

test('escapeFormulas covers the header, the input and every output', async () => {
  const { match, noMatch } = await runText(
    'sku,@n\nK1,"=1,2"\nK2,"-1,5"\n+K,-\n',
    { noMatch: 'no-match-output' },
    { output: { escapeFormulas: true } },
  );
  expect(match).toBe('sku,\'@n,bin\nK1,"\'=1,2",north\nK2,"-1,5",south\n');
  expect(noMatch).toBe("sku,'@n\n'+K,'-\n");
});

test('a repeated name is ambiguous only when it is chosen', async () => {
  expect((await runText('sku\nK1\n', { reference: 'sku,tag,tag,\nK1,a,b,c\n' })).match).toBe(
    'sku,tag,tag_ref\nK1,a,b\n',
  );
  expect((await failureOf(runText('sku,sku\nK1,K2\n'))).code).toBe('ambiguous_column');
});

test('surplus fields in a reference always fail', async () => {
  const error = await failureOf(
    runText('sku\nK1\n', { reference: 'sku,bin\nK1,a\nK2,b,c\n' }, { onBadRow: 'error-output' }),
  );
  expect(error).toMatchObject({ code: 'field_count', source: 'reference', line: 3 });
});

test('the outputs of an input with a space after each delimiter have that space too', async () => {
  const input = 'sku, note, n\nK1, "x, y", 1\nK2\nK9, z, 3\n';
  const { match, error } = await runText(input, { noMatch: 'error-output' });
  expect(match).toBe('sku, note, n, bin\nK1, "x, y", 1, north\nK2,,,south\n');
  expect(error).toMatch(/^sku, note, n, ErrorCode, .*\nK9, z, 3, -1071607778, /);
  const replaced = await runText(input, { add: [{ column: 'bin', replace: 'n' }] });
  expect(replaced.match).toBe('sku, note, n\nK1, "x, y", north\nK2,,south\nK9, z, 3\n');
});
