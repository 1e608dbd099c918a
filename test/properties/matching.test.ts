import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { buildCacheFile, createLookup } from '../../src/index.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';
import { collector } from '../harness.ts';
import { addressOf, plainEnrich } from '../plain/matching.ts';
import { manyOf, maybe, oneOf, textOf } from './arbitraries.ts';
import { forAll } from './harness.ts';

const use = [duckdb()];
// While one store is open, the others share its DuckDB and need not start their own.
beforeAll(async () => {
  const held = await use[0].openStore();
  return () => held.close();
});

const nullable = (arbitrary) => fc.option(arbitrary, { freq: 8 });
const text = fc.oneof(textOf([...'aA1'], 3), textOf([...'ae1@| é٣𝄞', '--', 'x'.repeat(17)], 5));
const number = oneOf('0', '1', '1.0', '-1', '2.50', '10', '9', '-0.005', '99999999999999999999.99', '-7.25');
const address = oneOf(
  '10.0.0.1',
  '10.1.2.3',
  '::ffff:10.1.0.0',
  '10.1.255.255',
  '10.2.0.0',
  '11.0.0.0',
  '::1',
  '2001:DB8::1',
  'ffff::',
);
const block = oneOf(
  '10.0.0.0/8',
  '10.1.0.0/16',
  '::ffff:10.1.0.0/112',
  '10.1.2.3',
  '0.0.0.0/0',
  '::/0',
  '2001:db8::/32',
  '::1/128',
);
const step = oneOf(
  { after: '@' },
  { after: '--' },
  { before: '1' },
  { before: '--' },
  { first: 2 },
  { last: 1 },
  { keep: 'digits' },
  { keep: 'letters' },
  { keep: 'alphanumeric' },
  { pattern: 'a(.?)' },
  { pattern: '\\d+' },
);
const steps = maybe(fc.array(step, { maxLength: 2 }));

const textKey = (match) =>
  fc.record({
    input: oneOf('a', 'a', ['a', 'b']),
    reference: oneOf('a', 'a', ['b', 'a']),
    inputTransform: steps,
    referenceTransform: steps,
    split: maybe(oneOf('|', '--')),
    match,
  });
const group = { input: 'group', reference: 'group' };
const range = (...shapes) =>
  oneOf(...shapes).map((bounds) => ({ input: 'n', type: 'decimal', emptyBound: 'open', ...bounds }));
const groups = oneOf([], [group]);
const WAYS = {
  'derived and split keys': fc.record({ on: fc.tuple(textKey(oneOf(undefined)), groups).map((keys) => keys.flat()) }),
  'a prefix or a suffix': fc.record({
    on: fc.tuple(textKey(oneOf('prefix', 'suffix')), groups).map((keys) => keys.flat()),
  }),
  'a network': fc.record({ on: groups.map((keys) => [{ input: 'ip', reference: 'net', match: 'network' }, ...keys]) }),
  'one bound': fc.record({
    on: groups,
    range: range({ from: 'low' }, { to: 'low' }, { to: 'low', toExclusive: true }),
  }),
  'two bounds': fc.record({
    on: fc.oneof(groups, fc.tuple(textKey(oneOf(undefined)))),
    range: range({ from: 'low', to: 'high' }),
  }),
};

const ID = { column: 'id', as: 'id' };
const AGGREGATES = [
  { aggregate: 'count', as: 'count' },
  ...['sum', 'min', 'max'].map((aggregate) => ({ column: 'high', aggregate, as: aggregate })),
  { column: 'word', aggregate: 'max', type: 'text', as: 'last word' },
  { column: 'id', aggregate: 'list', as: 'ids' },
  { column: 'low', aggregate: 'list', distinct: true, separator: '', as: 'lows' },
];
const several = oneOf(
  ...['first', 'last', 'all'].map((duplicates) => ({ duplicates, add: [ID] })),
  ...['first', 'last'].map((duplicates) => ({ duplicates, add: [ID, ...AGGREGATES] })),
);

const shared = { a: nullable(text), b: nullable(text), group: nullable(oneOf('g', 'h')) };
const inputRow = fc.record({ ...shared, n: nullable(number), ip: nullable(address) }, { noNullPrototype: true });
const referenceRow = fc.record({
  ...shared,
  net: nullable(block),
  low: nullable(number),
  high: nullable(number),
  word: nullable(oneOf('9', '10', '10', 'ten')),
});

const jobsOf = (way) =>
  fc.noBias(
    fc.record({
      way,
      several,
      rule: fc.record({
        compare: oneOf('strict', 'loose', { ignoreSymbols: true }),
        nullKeys: oneOf('match', 'never'),
      }),
      rows: manyOf(inputRow, 2100),
      reference: fc
        .array(referenceRow, { minLength: 1, maxLength: 25, size: 'max' })
        .map((rows) => rows.map((row, id) => ({ ...row, id: `r${id}` }))),
    }),
  );

async function expectPlainRows({ way, several, rule, rows, reference }, place) {
  const options = { ...way, ...several, ...rule, noMatch: 'ignore' };
  const lookup = await createLookup(
    { ...options, ...(await place({ ...way, ...rule, reference: { data: reference } })) },
    { use },
  );
  const { match } = await lookup.enrich(rows).finally(lookup.close);
  const known = new Map([...new Set(rows)].map((row) => [row, plainEnrich([row], reference, options)]));
  expect(match).toEqual(rows.flatMap((row) => known.get(row)));
}

test.each(Object.keys(WAYS))('%s: the full cache equals a plain scan', (name) =>
  forAll(120, jobsOf(WAYS[name]), (job) => expectPlainRows(job, (lookup) => lookup)),
);

async function throughCacheFile(lookup) {
  const file = collector();
  await buildCacheFile({ ...lookup, add: ['id', 'low', 'high', 'word'] }, file.stream);
  return { reference: { cacheFile: { data: file.bytes() } } };
}

test.each(Object.keys(WAYS))('%s: so does a cache file', (name) =>
  forAll(25, jobsOf(WAYS[name]), (job) => expectPlainRows(job, throughCacheFile)),
);

test.each(['derived and split keys', 'two bounds'])('%s: so do partial and no cache', (name) =>
  forAll(20, fc.tuple(jobsOf(WAYS[name]), oneOf('partial', 'none')), ([job, mode]) =>
    expectPlainRows(job, (lookup) => ({ ...lookup, cache: { mode, batchSize: 400 } })),
  ),
);

test('an address is read as Node reads it', async () => {
  const part = oneOf('0', '1', '01', '255', '256', 'ffff', 'AbC', '12345', '', '1.2.3.4');
  const spelled = fc.oneof(
    fc
      .tuple(fc.array(part, { minLength: 1, maxLength: 9, size: 'max' }), oneOf('.', ':'))
      .map(([parts, mark]) => parts.join(mark)),
    fc.ipV6(),
    fc.ipV4(),
  );
  const asked = [];
  await forAll(3000, spelled.filter(Boolean), (ip) => asked.push({ ip }));
  const valid = asked.filter(({ ip }) => addressOf(ip) !== undefined);
  const data = valid.map(({ ip }) => ({
    ip: addressOf(ip).toString(16).padStart(32, '0').match(/..../g).join(':'),
    value: `${addressOf(ip)}`,
  }));
  const lookup = await createLookup({ reference: { data }, on: [{ input: 'ip', type: 'ip' }] });
  const { match } = await lookup.enrich(asked, { onBadRow: 'error-output' });
  expect(match).toEqual(valid.map(({ ip }) => ({ ip, value: `${addressOf(ip)}` })));
});
