// Which line is the header, and when that is in doubt.
import { describe, expect, test } from 'vitest';
import { partsOf } from '../../src/base/advice.ts';
import { createLookup, preview } from '../../src/index.ts';
import { failureOf, runText, STOCK } from '../harness.ts';
import { inChunks } from '../properties/harness.ts';

const asStream = (data) => inChunks({ data }, [1]);

test.each([
  ['a pandas export with the key for a value', ',sku,about\n0,K1,phone\n1,K2,sku\n2,K1,post\n', 1],
  ['two unnamed columns of row labels', ',,sku,about\nx,y,K1,post\nx,z,K2,sku\nx,w,K1,post\n', 1],
  ['an unnamed last column', 'sku,name,\nK1,Ann,x\nK2,Bo,y\n', 1],
  ['a remark beside one row', 'sku,\nK1,\nK2,check\nK1,\nK2,\n', 1],
  ['a blank line below the header', 'sku,name\n\nK1,Ann\nK2,Bo\n', 1],
  ['a blank line below every line', 'sku,name,\n\nK1,Ann,x\n\nK2,Bo,y\n', 1],
  ['a header that comes again', 'sku,n\nK1,1\n\nsku,n\nK2,2\n', 1],
  ['lists in one column', 'sku\nK1;K2;K3\nK2;K1\nK1\nK1;K2;K3\n', 1],
  ['a list with the key in one row', 'sku,tags\nK1,a\nK2,b\nK1,new|sku|sale\nK2,x|2024|y\n', 1],
  ['a label with the key', 'Sorted by:,sku\n\nsku,qty\nK1,1\nK2,2\n', 3],
  ['a title with a comma above decimal commas', 'Stock, sku\nsku;qty\nK1;1,5\nK2;2,5\n', 2],
  ['a title with a comma above two columns', 'Stock on hand, March\n\nsku,qty\nK1,1\n', 3],
  ['a title above dates for names', 'Sales,,\nsku,2024-01,2024-02\nK1,1,2\n', 2],
  ['a title above no rows', 'Stock,\n,\nsku,qty\n', 3],
  ['the details of a bank statement', 'Account;Giro\nFrom;01.03.2024\nBalance;1,50\n\nsku;a;b;n\nK1;x;y;1,5\n', 5],
  ['a row of group names', 'sku,Sales,,\nsku,Q1,Q2,Q3\nK1,1,2,3\n', 2],
])('with %s, a preview, a file and a stream take the same line', async (_, data, headerLine) => {
  const shown = await preview({ data });
  expect(shown.headerLine).toBe(headerLine);
  const { match, report } = await runText({ data, skipLines: headerLine - 1 });
  expect(report.rows).toBe(shown.rows.length);
  for (const input of [{ data }, asStream(data)]) expect((await runText(input)).match).toBe(match);
});

describe.each([
  ['a smaller table with the same key', 'sku,all\nof,them\n\nsku,n,note\nK1,5,x\n', [1, 4]],
  ['the same, with another delimiter', 'sku,all\nof,them\n\nn;note;sku\n5;x;K1\n', [1, 4]],
  ['settings as wide as the table', 'Site,North\nDate,2024-03-15\n\nsku,n\nK1,1\n', [1, 4]],
  ['filters right above numbers', 'sku,All\nSite,North\nsku,n\nK1,1\n', [1, 3]],
  ['two rows of names', 'sku,name,Price,\nsku,name,net,gross\nK1,Ann,1,2\n', [1, 2]],
  ['a title as wide as the table', 'Sorted by,sku\nsku,name\nK1,Ann\n', [1, 2]],
  ['a title above one column', 'Stock\n\nsku\nK1\n', [1, 3]],
  ['a list that could head the lists below it', 'sku,fields\nK1,id|sku|name\nK2,a|b|c\nK1,d|e|f\n', [1, 2]],
  ['lists of one length in one column', 'sku\nK1|K2\nK2|K1\n', [1, 2]],
  ['a header that could be a title', 'sku,,\nK1,a,sku\nK2,b,c\n', [1, 2]],
  ['two delimiters in one line', 'sku,a|b|c\nK1,1|2|3\n', [1, 1]],
])('%s', (_, data, lines) => {
  test('stops the run, and names both lines', async () => {
    const runs = [() => runText(data), () => runText(asStream(data)), () => runText('sku\nK1\n', { reference: data })];
    const message = expect.stringMatching(`could be line ${lines[0]} .* or line ${lines[1]} `);
    for (const run of runs) expect(await failureOf(run())).toMatchObject({ code: 'ambiguous_header', message });
  });

  test('has a cure for each line', async () => {
    const offers = partsOf(await failureOf(runText(data))).filter(({ cures }) => cures.length > 0);
    const chosen = [];
    for (const { cures } of offers) {
      const options = Object.fromEntries(cures.map(({ option, value }) => [option, value]));
      chosen.push((await preview({ data, ...options }, { rows: 0 })).headerLine);
      const code = await runText({ data, ...options }).catch((error) => error.code);
      expect(code).not.toBe('ambiguous_header');
    }
    expect(chosen).toEqual(lines);
  });
});

test('a preview stops too where the layout alone leaves two lines', async () => {
  const data = 'sku,name,Price,\n,,net,gross\nK1,Ann,1,2\n';
  const rows = data.split('\n').map((line) => line.split(','));
  for (const each of [data, rows]) expect((await failureOf(preview({ data: each }))).code).toBe('ambiguous_header');
});

test('an ordinary stream is answered row by row', async () => {
  const lookup = await createLookup({ reference: { data: STOCK }, on: ['sku'] });
  const [input, output] = [new TransformStream(), new TransformStream()];
  const running = lookup.run({ data: input.readable }, { output: { match: output.writable } });
  const [writer, reader] = [
    input.writable.getWriter(),
    output.readable.pipeThrough(new TextDecoderStream()).getReader(),
  ];
  let answered = '';
  for (let row = 0; row < 70; row++) {
    await writer.write(Buffer.from(`${row === 0 ? 'sku,n\n' : ''}K1,${row}\n`));
    while (!answered.endsWith(`K1,${row},north\n`)) answered += (await reader.read()).value;
  }
  await writer.close();
  expect((await running).rows).toBe(70);
  await lookup.close();
});
