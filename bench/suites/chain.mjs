import { amount, city, padded } from '../data/cells.mjs';
import { below, scatter } from '../data/random.mjs';
import { race } from '../harness/race.mjs';

/** Three dimensions each of 10, 100, 1,000, 10,000 and 100,000 rows. */
const dimensions = Array.from({ length: 15 }, (_, at) => ({ name: `dimension_${at}`, share: 10 ** (at % 5) / 10_000 }));
const MATCHING = 0.98;

function tables({ rows, referenceRows }) {
  const sizes = dimensions.map(({ share }) => Math.ceil(share * referenceRows));
  const code = (id) => `K${padded(id, 6)}`;
  const input = {
    header: ['fact_id', ...dimensions.map(({ name }) => name), 'amount'],
    rows,
    cells: (row, random) => [row, ...sizes.map((size) => code(below(size / MATCHING, random))), amount(random)],
  };
  const references = dimensions.map(({ name }, at) => {
    const cells = (row, random) => [code(scatter(row, sizes[at])), row + 1, city(random)];
    return [name, { header: [name, `${name}_id`, 'label'], rows: sizes[at], cells }];
  });
  return { input, ...Object.fromEntries(references) };
}

export default async function chain(settings) {
  const lookups = dimensions.map(({ name }) => ({ reference: name, on: [name], add: [`${name}_id`] }));
  const workload = { name: 'facts', rows: 1_000_000, referenceRows: 100_000, tables, lookups };
  const contenders = [{ name: 'rowmatch' }, { name: 'duckdb-wasm', atLeast: 5 }, { name: 'duckdb-native' }];
  return [await race({ title: '1,000,000 facts through 15 dimensions', workload, contenders }, settings)];
}
