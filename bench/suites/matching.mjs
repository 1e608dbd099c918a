/** Each way to match, against the best query for native DuckDB that was found for it. */
import { amount, city, DAYS, padded, person, spelled } from '../data/cells.mjs';
import { below, pick, scatter } from '../data/random.mjs';
import { race } from '../harness/race.mjs';

const word = (id) => spelled(id, 'abcdefghik');
const dotted = (address) => [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');

/** Where the keys have few lengths, a hash join for each beats any search. `condition` is of the table `r`. */
function longestOf(lengths, condition, input = 'input') {
  const joins = lengths.map((length) => `LEFT JOIN ${condition(length, `r${length}`)}`);
  return `SELECT id, input.key, day, quantity, coalesce(${lengths.map((length) => `r${length}.city`)}) AS city FROM ${input} ${joins.join(' ')}`;
}

const numberOf = (text) =>
  [1, 2, 3, 4].map((nth) => `(split_part(${text}, '.', ${nth})::BIGINT << ${32 - 8 * nth})`).join(' + ');
const PREFIX_LENGTHS = [7, 6, 5];
const BLOCK_BITS = [24, 20, 16];
const lengthOf = (id, lengths) => lengths[id % 10 < 7 ? 0 : id % 10 < 9 ? 1 : 2];
/** Distinct for each id, as every tenth has the shortest length. */
const digitsOf = (id) => `${1_000_000 + id * 80}`.slice(0, lengthOf(id, PREFIX_LENGTHS));
const blockOf = (id) =>
  `${dotted(((id * 40) >> (24 - lengthOf(id, BLOCK_BITS))) << (32 - lengthOf(id, BLOCK_BITS)))}/${lengthOf(id, BLOCK_BITS)}`;
const reversed = (text) => [...text].reverse().join('');

/** `key` gives an input's key for an id, and `referenceKey` the reference's. */
const JOBS = {
  transform: {
    key: (id, random) => `${word(below(1e6, random))}@${word(id)}.org`,
    referenceKey: (id) => `${word(id)}.org`,
    on: { inputTransform: { after: '@' } },
    select: "SELECT input.*, city FROM input LEFT JOIN reference ON split_part(input.key, '@', -1) = reference.key",
  },
  digits: {
    key: (id) => `+1 (555) ${padded(id, 7).replace(/^.../, '$&-')}`,
    referenceKey: (id) => `555${padded(id, 7)}`,
    on: { inputTransform: [{ keep: 'digits' }, { last: 10 }] },
    select:
      "SELECT input.*, city FROM input LEFT JOIN reference ON right(regexp_replace(input.key, '\\D', '', 'g'), 10) = reference.key",
  },
  prefix: {
    key: (id, random) => digitsOf(id) + padded(below(1e5, random), 5),
    referenceKey: digitsOf,
    on: { match: 'prefix' },
    select: longestOf(
      PREFIX_LENGTHS,
      (length, r) => `(FROM reference WHERE length(key) = ${length}) ${r} ON left(input.key, ${length}) = ${r}.key`,
    ),
  },
  suffix: {
    key: (id, random) => padded(below(1e5, random), 5) + reversed(digitsOf(id)),
    referenceKey: (id) => reversed(digitsOf(id)),
    on: { match: 'suffix' },
    select: longestOf(
      PREFIX_LENGTHS,
      (length, r) => `(FROM reference WHERE length(key) = ${length}) ${r} ON right(input.key, ${length}) = ${r}.key`,
    ),
  },
  network: {
    key: (id, random) => dotted(((id * 40) << 8) + below(512, random)),
    referenceKey: blockOf,
    on: { match: 'network' },
    select: longestOf(
      BLOCK_BITS,
      (bits, r) =>
        `(SELECT ${numberOf("split_part(key, '/', 1)")} AS start, city FROM reference WHERE key LIKE '%/${bits}') ${r} ON address >> ${32 - bits} = ${r}.start >> ${32 - bits}`,
      `(SELECT *, ${numberOf('key')} AS address FROM input) input`,
    ),
  },
  'one bound': {
    key: (id, random) => id * 100 + below(100, random),
    referenceKey: (id) => id * 100,
    lookup: { on: [], range: { input: 'key', from: 'key', type: 'integer' } },
    types: [['key', 'integer']],
    select: 'SELECT input.*, city FROM input ASOF LEFT JOIN reference ON input.key >= reference.key',
  },
  'all matches': {
    key: (id) => word(id >> 2),
    lookup: { duplicates: 'all' },
    select: 'SELECT input.*, city FROM input LEFT JOIN reference USING (key)',
  },
  aggregates: {
    key: (id) => word(id >> 2),
    lookup: {
      add: [
        { aggregate: 'count', as: 'n' },
        ...['sum', 'max'].map((aggregate) => ({ column: 'amount', aggregate, as: aggregate })),
      ],
    },
    types: [['amount', 'amount']],
    select: `SELECT input.*, n, sum, max FROM input
      LEFT JOIN (SELECT key, count(*) AS n, sum(amount) AS sum, max(amount) AS max FROM reference GROUP BY key) USING (key)`,
  },
};

function workloadOf(name, { key, referenceKey = key, on, lookup }) {
  const tables = ({ rows, referenceRows }) => ({
    input: {
      header: ['id', 'key', 'day', 'quantity'],
      rows,
      cells: (row, random) => [
        row,
        key(below(referenceRows, random), random),
        pick(DAYS, random),
        1 + below(20, random),
      ],
    },
    table: {
      header: ['key', 'name', 'city', 'amount'],
      rows: referenceRows,
      cells: (row, random) => [referenceKey(scatter(row, referenceRows)), person(random), city(random), amount(random)],
    },
  });
  const lookups = [{ reference: 'table', on: [{ input: 'key', ...on }], add: ['city'], ...lookup }];
  return { name: name.replace(' ', '-'), rows: 1_000_000, referenceRows: 100_000, tables, lookups };
}

export default async function everyWay(settings) {
  const races = [];
  for (const [name, { select, types, ...job }] of Object.entries(JOBS)) {
    const peer = { name: 'duckdb-native', module: 'duckdb-query', options: { select, types }, atLeast: 1.5 };
    const title = `${name}: 1,000,000 rows against 100,000`;
    races.push(
      await race(
        { title, workload: workloadOf(name, job), contenders: [{ name: 'rowmatch', isUnreleased: true }, peer] },
        settings,
      ),
    );
  }
  return races;
}
