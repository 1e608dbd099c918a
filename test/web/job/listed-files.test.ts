import { expect, test } from 'vitest';
import { listedFile, placeOfFile, withOwnReading, withSharedReading } from '../../../web/job/listed-files.ts';

const list = { files: ['a/x.csv', 'b/x.csv', 'y.csv'], encoding: 'utf-16le', fileColumn: 'from' };

test("a file's own reading wins, until one is chosen for every file", () => {
  const own = withOwnReading(list, 2, { encoding: 'latin1' });
  expect(listedFile(own, 2)).toEqual({ file: 'y.csv', encoding: 'latin1' });
  expect(withSharedReading(own, { encoding: 'utf-8' })).toStrictEqual({ ...list, encoding: 'utf-8' });
});

test('an error is laid to a file only if its name tells which', () => {
  expect(['y.csv', 'x.csv', undefined].map((name) => placeOfFile(list, name))).toEqual([2, -1, -1]);
});
