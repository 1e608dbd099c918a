import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { chunkSizes, job, maybe, oneOf, rule } from './arbitraries.ts';
import { forAll, outcomeOf, plainOutcomeOf } from './harness.ts';
import { rangeJob } from './range-job.ts';

const use = [duckdb()];
// While one store is open, the others share its DuckDB and need not start their own.
beforeAll(async () => {
  const held = await use[0].openStore();
  return () => held.close();
});

const onDemand = fc.record({
  mode: oneOf('partial', 'partial', 'none'),
  sizeMB: maybe(oneOf(0.00001, 0.0005, 0.002, 1)),
  missPercent: maybe(oneOf(0, 50, 100)),
  batchSize: maybe(oneOf(1, 2, 7, 1500)),
});
const anyCache = fc.oneof(fc.constant('full'), onDemand);

test('with one rule, every cache mode equals the plain lookup, at any cache size and batch size', () =>
  forAll(100, fc.tuple(job(40), onDemand, maybe(chunkSizes)), async ([{ input, lookup, onBadRow }, cache, chunks]) => {
    const expected = plainOutcomeOf(input, lookup, { onBadRow });
    expect(await outcomeOf(input, { ...lookup, cache }, { onBadRow, chunks, use })).toEqual(expected);
  }));

test('also over many batches', () =>
  forAll(
    12,
    fc.tuple(job(5000), onDemand, oneOf(700, 2048, 2049, 3000)),
    async ([{ input, lookup }, cache, batchSize]) => {
      const lenient = { ...lookup, noMatch: 'ignore', duplicates: 'last', cache: { ...cache, batchSize } };
      const options = { onBadRow: 'error-output', use };
      expect(await outcomeOf(input, lenient, options)).toEqual(plainOutcomeOf(input, lenient, options));
    },
  ));

test('a range equals a plain scan, in partial and no cache', () =>
  forAll(60, fc.tuple(rangeJob, onDemand), async ([{ input, lookup }, cache]) => {
    const options = { onBadRow: 'error-output', use };
    expect(await outcomeOf(input, { ...lookup, cache }, options)).toEqual(plainOutcomeOf(input, lookup, options));
  }));

const withoutFigures = ({ report, ...outputs }) => ({ ...outputs, counts: report?.outputs });

test.each(['full', 'partial', 'none'])('a bound that adds only a NUL lies above the value, in %s', async (cache) => {
  const reference = { data: 'band,from,to\nabove,a\0,\nbelow,,a\0\n' };
  const range = { input: 'at', from: 'from', to: 'to', toExclusive: true };
  const lookup = { reference, on: [], range, add: ['band'], cache };
  const { match } = await outcomeOf({ data: 'at\na\na\0\n' }, lookup, { use });
  expect(match).toBe('at,band\na,below\na\0,above\n');
});

test('a cascade over one reference with one rule equals a single lookup', () => {
  const levels = fc.tuple(fc.nat(3), anyCache, anyCache);
  return forAll(50, fc.tuple(job(40), levels), async ([{ input, lookup, onBadRow }, [top, second, third]]) => {
    const single = { ...lookup, duplicates: lookup.duplicates === 'fail' ? 'first' : lookup.duplicates };
    const counts = [];
    const keyCounts = new WritableStream({ write: (bytes) => void counts.push(bytes) });
    const expected = await outcomeOf(input, { ...single, keyCounts }, { onBadRow });
    const onlyKeys = top > 0 && expected.report ? { data: Buffer.concat(counts), top } : undefined;
    const cascade = { ...single, onlyKeys, fallback: { cache: second, fallback: { cache: third } } };
    expect(withoutFigures(await outcomeOf(input, cascade, { onBadRow, use }))).toEqual(withoutFigures(expected));
  });
});

test('a chain that mixes the modes equals the plain chain', () =>
  forAll(
    40,
    fc.tuple(job(40), anyCache, anyCache, rule, oneOf('first', 'all'), oneOf('last', 'all')),
    async ([{ input, lookup, onBadRow }, first, second, compare, earlier, later]) => {
      const add = [{ column: 'k', as: 'next' }];
      const lookups = [
        { ...lookup, add, cache: first, duplicates: earlier, matchedColumn: undefined },
        { ...lookup, on: [{ input: 'next', reference: 'v' }], compare, cache: second, duplicates: later },
      ];
      expect(await outcomeOf(input, lookups, { onBadRow, use })).toEqual(plainOutcomeOf(input, lookups, { onBadRow }));
    },
  ));
