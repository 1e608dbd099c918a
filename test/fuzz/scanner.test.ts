import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunkSizes, maybe, oneOf, rarely } from '../properties/arbitraries.ts';
import { expectPlainOutcome, forAll, outcomeOf } from '../properties/harness.ts';
import { edits } from './mutate.ts';

const SEEDS = [
  'K1,plain,1\nK2,,2\n'.repeat(12),
  '"K1","a ""b"", c","1"\r\n"K2","two\r\nlines",""\r\n'.repeat(5),
  'K1,2" pipe,3"\rK2,"closed" late,x\r\r,,\r'.repeat(5),
  'K1, "a, b", é\nK2, 𝄞€, \n'.repeat(6),
  `K1,"${'long, '.repeat(40)}\n",1\nK2\n`,
  'K1\n\n""\n" "\nK2\n\n \n',
];
const PIECES = [
  '"',
  '"',
  '""',
  ',',
  ', ',
  ',"',
  '",',
  '\n',
  '\r',
  '\r\n',
  ' ',
  '\t',
  ';',
  '',
  '\0',
  '\xc3',
  '\xed\xa0\x80',
  '\xef\xbb\xbf',
  'x'.repeat(61),
];
const body = fc.tuple(oneOf(...SEEDS), edits(PIECES)).map(([seed, edit]) => edit(seed).toString('latin1'));
const HEADERS = ['sku,a,b\n', 'sku,a,b\r', '"sku", a, "b"\r\n', 'sku\n', 'a,sku\n'];
const stock = { reference: { data: 'sku,bin\nK1,north\nK2,south\n' }, on: [{ input: 'sku' }], noMatch: 'ignore' };

test('damaged rows are read, or refused at the same line, as by the plain reader', async () => {
  const file = fc.record({ header: maybe(oneOf(...HEADERS)), rows: body, quote: rarely(fc.constant(null)) });
  const ends = new Set();
  await forAll(
    1500,
    fc.tuple(file, maybe(chunkSizes), fc.boolean()),
    async ([{ header, rows, quote }, chunks, isReference]) => {
      const data = Buffer.from((quote === null ? (header ?? '').replaceAll('"', '') : (header ?? '')) + rows, 'latin1');
      const read = { data, quote, delimiter: ',', skipLines: 0, columns: header ? undefined : ['sku', 'a', 'b'] };
      const [input, lookup] = isReference ? [stock.reference, { ...stock, reference: read }] : [read, stock];
      ends.add((await expectPlainOutcome(input, lookup, { chunks, onBadRow: 'error-output' })).code);
    },
  );
  expect(ends).toEqual(new Set([undefined, 'unclosed_quote', 'invalid_encoding', 'field_count']));
});

test('the header and dialect that are found do not depend on the size of the chunks', () => {
  const top = fc.tuple(
    oneOf('', 'sep=;\n', 'Stock, by sku\n\n', '"A\ntitle",,\r\n', '\xef\xbb\xbf'),
    oneOf(...HEADERS, 'sku;a\n'),
  );
  const file = fc
    .tuple(top, oneOf(...SEEDS), edits(PIECES))
    .map(([lines, seed, edit]) =>
      Buffer.concat([
        edit(Buffer.from(lines.join('') + seed.slice(0, 20), 'latin1')).subarray(0, 200),
        Buffer.from(seed),
      ]).toString('latin1'),
    );
  return forAll(700, fc.tuple(file, chunkSizes), async ([text, chunks]) => {
    const read = (sizes) =>
      outcomeOf({ data: Buffer.from(text, 'latin1') }, stock, { onBadRow: 'error-output', chunks: sizes });
    expect(await read(chunks)).toEqual(await read(undefined));
  });
});
