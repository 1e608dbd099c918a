// What every index must do, whatever it is made of.
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createLookup } from '../../src/index.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { collector, failureOf } from '../harness.ts';
import { KINDS } from './kinds.ts';

const use = [duckdb()];
// While one store is open, the others share its DuckDB and need not start their own.
beforeAll(async () => {
  const held = await use[0].openStore();
  return () => held.close();
});

const ROWS = [
  [2, 'b1'],
  [1, 'a'],
  [2, 'b2'],
  [4, 'd'],
  [2, 'b3'],
];
const times = (length, make) => Array.from({ length }, (_, at) => make(at));

describe.each(KINDS)('$name', ({ lookupFor, inputFor = (key) => key, computed }) => {
  const inputOf = (keys) => ({ data: ['k', ...keys.map(inputFor)].join('\n') });

  async function open(rows, options, ...later) {
    const lookup = await createLookup(
      [{ ...(await lookupFor(rows)), add: ['v'], noMatch: 'ignore', ...options }, ...later],
      { use },
    );
    onTestFinished(() => lookup.close());
    return lookup;
  }

  /** Gives the added cells of each row written, and the report. */
  async function run(lookup, keys, pause = () => {}) {
    const [match, noMatch] = [collector(), collector()];
    const writer = match.stream.getWriter();
    const paused = new WritableStream({ write: (bytes) => writer.write(bytes).then(() => pause(bytes)) });
    const report = await lookup.run(inputOf(keys), {
      output: { match: paused, noMatch: noMatch.stream, header: false, omit: computed },
    });
    const added = ({ text }) =>
      text()
        .split('\n')
        .slice(0, -1)
        .map((line) => line.slice(line.indexOf(',') + 1));
    return { values: added(match), setAside: added(noMatch), report };
  }

  test.each([
    ['first', ['a', '', 'b1', 'd', 'b1']],
    ['last', ['a', '', 'b3', 'd', 'b3']],
    ['all', ['a', '', 'b1', 'b2', 'b3', 'd', 'b1', 'b2', 'b3']],
  ])('gives the matches that `duplicates: "%s"` asks for, in every run', async (duplicates, expected) => {
    const lookup = await open(ROWS, { duplicates });
    for (const { values, report } of [await run(lookup, [1, 3, 2, 4, 2]), await run(lookup, [1, 3, 2, 4, 2])]) {
      expect(values).toEqual(expected);
      expect(report).toMatchObject({ rows: 5, rowsWritten: expected.length, outputs: { match: 5 } });
      expect(report.lookups[0]).toMatchObject({ matched: 4, unmatched: 1 });
      expect(report.warnings).toHaveLength(duplicates === 'all' ? 0 : 1);
    }
  });

  test('refuses a repeated key under `duplicates: "fail"`', async () => {
    const error = await failureOf(open(ROWS, { duplicates: 'fail' }).then((lookup) => run(lookup, [2])));
    expect(error.code).toBe('duplicate_key');
  });

  test('matches nothing if it is empty', async () => {
    expect((await run(await open([], { duplicates: 'all' }), [0, 1])).values).toEqual(['', '']);
  });

  test('serves objects: all matches to enrich, and the first to get', async () => {
    const lookup = await open(ROWS, { duplicates: 'all' });
    const { match } = await lookup.enrich([2, 3].map((key) => ({ k: inputFor(key) })));
    expect(match.map(({ v }) => v)).toEqual(['b1', 'b2', 'b3', null]);
    expect([await lookup.get({ k: inputFor(2) }), await lookup.get({ k: inputFor(3) })]).toEqual([
      { v: 'b1', ...Object.fromEntries(computed?.map((name) => [name, expect.anything()]) ?? []) },
      undefined,
    ]);
  });

  test('sends an input row away once, and only if none of its copies is kept', async () => {
    const later = {
      name: 'later',
      reference: { data: 'v,w\nb2,x\nb2,y\n' },
      on: ['v'],
      duplicates: 'all',
      noMatch: 'no-match-output',
    };
    const { values, setAside, report } = await run(
      await open([...ROWS, [4, 'd2']], { duplicates: 'all' }, later),
      [4, 2, 1],
    );
    expect([values, setAside]).toEqual([
      ['b2,x', 'b2,y'],
      ['later', 'later'],
    ]);
    expect(report).toMatchObject({ rows: 3, rowsWritten: 2, outputs: { match: 1, noMatch: 2 } });
  });

  test('stops when its output is full and goes on, while other runs use it', async () => {
    const many = times(3000, (at) => `${at}${'x'.repeat(200)}`);
    const lookup = await open([[1, 'one'], ...many.map((value) => [2, value])], { duplicates: 'all' });
    const sizes = [];
    async function pause({ length }) {
      sizes.push(length);
      expect((await run(lookup, [1, 3])).values).toEqual(['one', '']);
    }
    const keys = times(24, (at) => 1 + (at % 2));
    const { values } = await run(lookup, keys, pause);
    expect(values.join()).toBe(keys.flatMap((key) => (key === 1 ? 'one' : many)).join());
    expect(sizes.length).toBeGreaterThan(2);
    expect(Math.max(...sizes)).toBeLessThan(3 << 20);
  });

  test('answers many keys over many batches, in runs that overlap', async () => {
    const lookup = await open(
      times(2000, (at) => [2 * at, `v${2 * at}`]),
      {},
    );
    const inputs = [7, 11].map((step) => times(3000, (at) => (at * step) % 4100));
    const results = await Promise.all(inputs.map((keys) => run(lookup, keys)));
    const valueFor = (key) => (key % 2 === 0 && key < 4000 ? `v${key}` : '');
    expect(results.map(({ values }) => values)).toEqual(inputs.map((keys) => keys.map(valueFor)));
  });
});
