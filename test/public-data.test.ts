// Known results on public data sets, which are not part of the project. docs/development.md says where they come from.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compareJob, createLookup, preview } from '../src/adapters/node/index.ts';
import { saySkipped } from './programs.ts';

const folder = process.env.ROWMATCH_PUBLIC_DATA ?? '';
const isThere = existsSync(folder);
if (!isThere) saySkipped('public data');

describe.skipIf(!isThere)('public data', () => {
  test('each csv-spectrum file reads as its JSON', async () => {
    const names = readdirSync(join(folder, 'csv-spectrum/csvs'));
    expect(names.length).toBeGreaterThan(10);
    for (const name of names) {
      const { columns, rows } = await preview({ file: join(folder, 'csv-spectrum/csvs', name) });
      const objects = rows.map((row) => Object.fromEntries(columns.map((column, at) => [column.name, row[at] ?? ''])));
      expect(objects).toEqual(
        JSON.parse(readFileSync(join(folder, 'csv-spectrum/json', name.replace(/csv$/, 'json')), 'utf8')),
      );
    }
  });

  test('284,170 flights find their plane, and 52,606 do not', async () => {
    const lookup = await createLookup({
      reference: { file: join(folder, 'nycflights13/planes.csv') },
      on: ['tailnum'],
      noMatch: 'drop',
    });
    const run = (part) =>
      lookup.run(
        { file: join(folder, `nycflights13/flights-keys-part${part}.csv`) },
        { output: { match: new WritableStream() } },
      );
    const [first, second] = (await Promise.all([run(1), run(2)])).map(({ outputs }) => outputs);
    await lookup.close();
    expect([first.match + second.match, first.dropped + second.dropped]).toEqual([284_170, 52_606]);
  });

  test('cities find their subdivision more often as the rule loosens', async () => {
    const reference = { file: join(folder, 'places/subdivision-codes.csv') };
    const job = {
      input: { file: join(folder, 'places/world-cities.csv') },
      lookups: [{ reference, on: [{ input: 'subcountry', reference: 'SUName' }] }],
    };
    const { rules } = await compareJob(job, { rules: ['strict', 'ci', 'ci_ai'] });
    expect(rules.map(({ matched }) => matched)).toEqual([13_086, 13_187, 18_084]);
  });
});
