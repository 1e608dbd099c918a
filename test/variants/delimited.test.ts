// One small table, saved and typed in the ways that people and their programs do.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { preview } from '../../src/index.ts';
import { failureOf, runText } from '../harness.ts';

const ROWS = [
  ['K1', 'Zoë, north'],
  ['K2', 'south'],
];
const PLAIN = 'sku,bin\nK1,"Zoë, north"\nK2,south\n';
const SEMICOLONS = 'sku;bin\nK1;Zoë, north\nK2;south\n';
const padded = (title) => `${title},,\n,,\nsku,bin,qty\nK1,"Zoë, north",1\nK2,south,2\n`;

const SAME_TABLE = {
  'bars, with commas in the header': 'sku|bin|city, state, zip\nK1|Zoë, north|\nK2|south|\n',
  'tabs, and a row that lost its last ones': 'sku\tbin\tqty\nK1\tZoë, north\nK2\tsouth\t2\n',
  'semicolons under a title with commas': `Stock, north, south, by sku\n${SEMICOLONS}`,
  'commas under a title with semicolons': `Stock; sku; 2024\n\n${PLAIN}`,
  'semicolons between cells full of commas': 'a;b;sku;bin\n1,1,1;2,5;K1;Zoë, north\n1,1,1;2,5,5;K2;south\n',
  'a padded title': padded('Stock list'),
  'a title of two lines in one cell': padded('"Stock list\nby sku\n"'),
  'a title with an open quote': `"Stock list\n${SEMICOLONS}`,
  'a title with an inch mark': `Stock of 2" pipes\n${PLAIN}`,
  'comment lines': `# exported 2024-03-15\n# columns: sku, bin\n${PLAIN}`,
  'settings above the table': `Site,North\nDate,2024-03-15\n\nsku,bin,qty\nK1,"Zoë, north",1\nK2,south,2\n`,
  'blank lines first': `\r\n \r\n${PLAIN}`,
  'a BOM before sep=': `\ufeffsep=;\r\n${SEMICOLONS}`,
  'a BOM before a quoted name': '\ufeff"sku","bin"\n"K1","Zoë, north"\n"K2","south"',
  'two BOMs': `\ufeff\ufeff${PLAIN}`,
  'two BOMs before a quoted name': '\ufeff\ufeff"sku","bin"\n"K1","Zoë, north"\n"K2","south"',
  'a padded sep= line': `sep=;;\n${SEMICOLONS}`,
  'CR CR LF, from a text-mode file': PLAIN.replaceAll('\n', '\r\r\n'),
  'a delimiter after each line': PLAIN.replaceAll('\n', ',\n'),
  'a delimiter after each row only': 'sku,bin\nK1,"Zoë, north",\nK2,south,\n',
  'a delimiter after the header only': PLAIN.replace('\n', ',\n'),
  'a space after each delimiter, and one after the header': 'sku, bin,\nK1, "Zoë, north",\nK2, south,\n',
  'an index column without a name': ',sku,bin\n0,K1,"Zoë, north"\n1,K2,south\n',
  'names in capitals and spaces': PLAIN.replace('sku,bin', ' SKU\u00a0,Bin '),
  'a header cell of two lines': 'sku,bin,"unit\nprice"\nK1,"Zoë, north",1\nK2,south,2\n',
  'semicolons, and a first header cell of two lines': '"unit\nprice";sku;bin\n1;K1;Zoë, north\n2;K2;south\n',
  'semicolons, and a last header cell of two lines': 'sku;bin;"unit,\nprice"\nK1;Zoë, north;1\nK2;south;2\n',
  'a space after each delimiter': 'sku, bin\nK1, "Zoë, north"\nK2, south\n',
};

const jsonRows = ({ match }) => match.trim().split('\n').map(JSON.parse);
const asJson = { output: { format: 'jsonl' } };

describe.each(Object.entries(SAME_TABLE))('%s', (_, data) => {
  test('as the reference', async () => {
    const rows = jsonRows(
      await runText('sku\nK1\nK2\n', { reference: data, add: [{ column: 'bin', as: 'got' }] }, asJson),
    );
    expect(rows.map(({ sku, got }) => [sku, got])).toEqual(ROWS);
  });

  test('as the input', async () => {
    const lookup = { reference: PLAIN, on: ['sku', 'bin'], add: [{ column: 'sku', as: 'got' }] };
    expect(jsonRows(await runText(data, lookup, asJson)).map(({ got }) => got)).toEqual(['K1', 'K2']);
  });
});

test.each(Object.entries(SAME_TABLE))('a preview finds the header of %s', async (_, data) => {
  const { columns, rows } = await preview({ data });
  expect(columns.map(({ name }) => name.trim().toLowerCase())).toEqual(expect.arrayContaining(['sku', 'bin']));
  expect(rows).toHaveLength(2);
});

test('a name is found however its accents are encoded', async () => {
  const { match } = await runText('cle\u0301\nK1\n', { reference: 'CLÉ,bin\nK1,north\n', on: ['clé'] });
  expect(match).toBe('cle\u0301,bin\nK1,north\n');
});

test('a file without a header may start with a line break in quotes', async () => {
  const { match } = await runText({ data: ',"\n"\nK1,x\n', columns: ['sku', 'note'] });
  expect(match).toBe('sku,note,bin\n,"\n",\nK1,x,north\n');
});

test.each([
  ['colons', 'sku:b\nK1:north\n', 'unknown_column', '`delimiter`'],
  ['spaces', 'sku bin\nK1 north\n', 'unknown_column', '`delimiter`'],
  ['no header', 'K1,north\nK2,south\n', 'unknown_column', '`columns`'],
  ['single quotes', "'sku','bin'\n'K1','north'\n", 'unknown_column', `Did you mean "'sku'"?`],
  ['a comma that is not quoted', 'sku,bin\nK1,Zoë, north\n', 'field_count', 'Quote the value'],
  ["Excel's Unicode text", Buffer.from(`\ufeff${PLAIN}`, 'utf16le'), 'invalid_encoding', 'utf-16le'],
  [
    'Windows-1252 in a title',
    Buffer.from('Lagerübersicht\nsku,bin\nK1,north\n', 'latin1'),
    'invalid_encoding',
    'windows-1252',
  ],
  ['gzip under a plain name', gzipSync(PLAIN), 'invalid_file', '`gzip`'],
  ['JSON under a plain name', '[{"sku":"K1","bin":"north"}]', 'unknown_column', '`format`'],
])('a file with %s is refused with its cure', async (_, data, code, cure) => {
  for (const run of [() => runText(data), () => runText('sku\nK1\n', { reference: data })]) {
    expect(await failureOf(run())).toMatchObject({ code, message: expect.stringContaining(cure) });
  }
});
