// Each case in test/cases is a job, its files and what to expect, run from a job file as the command line does.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runJob } from '../src/adapters/node/index.ts';
import { preview } from '../src/index.ts';
import { failureOf, scratch } from './harness.ts';

const folder = new URL('./cases/', import.meta.url);
const OUTPUTS = { match: 'match.csv', noMatch: 'no-match.csv', error: 'error.csv' };

async function cellsOf(data, delimiter = ',') {
  const { columns, rows } = await preview({ data, delimiter, skipLines: 0, nullText: '\0' });
  return [columns.map(({ name }) => name), ...rows];
}

describe.each(readdirSync(folder))('%s', (file) => {
  test.each(JSON.parse(readFileSync(new URL(file, folder), 'utf8')))(
    '$name',
    async ({ files, job, expect: expected }) => {
      const contents = Object.entries(files).map(([name, text]) => [
        name,
        text.base64 ? Buffer.from(text.base64, 'base64') : text,
      ]);
      const place = scratch({
        ...Object.fromEntries(contents),
        'job.json': JSON.stringify({ ...job, output: { ...OUTPUTS, ...job.output } }),
      });
      const running = runJob(place.path('job.json'));

      if (expected.fails) {
        const error = await failureOf(running);
        expect(error).toMatchObject(expected.fails);
        for (const text of expected.mentions ?? []) expect(error.message).toContain(text);
        expect(readdirSync(place.folder).sort()).toEqual([...Object.keys(files), 'job.json'].sort());
        return;
      }
      const report = await running;
      expect(report).toMatchObject(expected.report ?? {});
      expect(report.warnings.map(({ code }) => code)).toEqual(expect.arrayContaining(expected.warnings ?? []));
      expect(Object.values(report.outputs).reduce((sum, count) => sum + count)).toBe(report.rows);
      for (const [output, name] of Object.entries(OUTPUTS).filter(([each]) => expected[each] !== undefined)) {
        if (expected.exact) {
          expect(place.read(name)).toBe(expected[output]);
          continue;
        }
        const rows = await cellsOf(place.read(name), expected.delimiter);
        // The wording of an error's description is free.
        expect(output === 'error' ? rows.map((row) => row.slice(0, -1)) : rows).toEqual(
          await cellsOf(expected[output], expected.delimiter),
        );
      }
    },
  );
});
