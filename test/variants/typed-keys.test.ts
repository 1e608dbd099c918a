import { expect, test } from 'vitest';
import { failureOf, runText } from '../harness.ts';

const fileOf = (key) => `sku,bin\n"${key}",north\n`;
/** Runs with the spelling in the input, and then in the reference. */
const eachSide = (spelling, usual, type, format) => [
  () => runText(fileOf(spelling), { reference: fileOf(usual), on: [{ input: 'sku', type, inputFormat: format }] }),
  () => runText(fileOf(usual), { reference: fileOf(spelling), on: [{ input: 'sku', type, referenceFormat: format }] }),
];

const SPELLINGS = [
  [
    'date',
    '2024-03-05',
    [
      ['5/3/2024', 'dd/MM/yyyy'],
      ['05/03/2024', 'DD/MM/YYYY'],
      ['3/5/24 0:00', 'M/d/yy'],
      ['2024/03/05', 'yyyy/MM/dd'],
      ['5. 3. 2024', 'd. M. yyyy'],
      ['05-MAR-24', 'dd-MMM-yy'],
      ['March 5, 2024', 'MMM d, yyyy'],
      ['5\u00a0Mar\u00a02024', 'd MMM yyyy'],
      ['Mar  5 2024 12:00AM', 'MMM d yyyy'],
      ['05032024', 'ddMMyyyy'],
      ['2024年3月5日', 'yyyy年M月d日'],
      ['20240305'],
      ['2024-03-05 00:00:00.000'],
    ],
  ],
  [
    'date',
    '2024-09-01',
    [
      ['1 Sept 2024', 'd MMM yyyy'],
      ['1 September 2024', 'd MMMM yyyy'],
    ],
  ],
  [
    'timestamp',
    '2024-03-05T21:05:00',
    [
      ['3/5/2024 9:05:00 PM', 'M/d/yyyy h:mm:ss tt'],
      ['3/5/2024, 9:05:00\u202fPM', 'M/d/yyyy'],
      ['05.03.2024 21:05', 'DD.MM.YYYY HH:mm'],
      ['05-MAR-24 09.05.00.000000 PM', 'dd-MMM-yy hh.mm.ss'],
      ['2024-03-05 21:05:00.0000000'],
    ],
  ],
  [
    'timestamp',
    '2024-03-05T21:05:00Z',
    [['2024-03-05 22:05:00 +0100'], ['2024-03-05 21:05:00 UTC'], ['05 Mar 2024 21:05:00 GMT', 'dd MMM yyyy']],
  ],
  [
    'decimal',
    '-1234.5',
    [
      ['-1.2345E+03'],
      ['-12345e-1'],
      ['-1,2345E+03', '0,0'],
      ['\u22121234.50'],
      ['-1\u00a0234,50', '0 000,0'],
      ['-1\u202f234,5', '0 000,0'],
      ['-1’234.50', "0'000.0"],
    ],
  ],
  ['decimal', '0.00001', [['1e-05'], ['.00001']]],
  ['integer', '1234567', [['1234567.0'], ['12,34,567', '0,000.0'], ['1\u00a0234\u00a0567', '0 000,0']]],
];

test.each(
  SPELLINGS.flatMap(([type, usual, spellings]) =>
    spellings.map(([spelling, format]) => [spelling, type, usual, format]),
  ),
)('%j is the %s %s', async (spelling, type, usual, format) => {
  for (const run of eachSide(spelling, usual, type, format)) expect((await run()).report.lookups[0].matched).toBe(1);
});

test.each([
  ['05/03/2024', 'date'],
  ['45356', 'date'],
  ['3/5/2024', 'date', 'M/d/yy'],
  ['5 marraskuuta 2024', 'date', 'd MMM yyyy'],
  ['1.23457E+14', 'integer'],
  ['1,234', 'decimal'],
  ['1.234,5', 'decimal', '0,0'],
  ['$12.50', 'decimal'],
  ['1e999', 'decimal'],
])('%j is not guessed at as a %s', async (spelling, type, format) => {
  for (const run of eachSide(spelling, '', type, format)) {
    expect(await failureOf(run())).toMatchObject({
      code: 'invalid_key',
      line: 2,
      value: spelling,
      message: expect.stringContaining('Format`'),
    });
  }
});
