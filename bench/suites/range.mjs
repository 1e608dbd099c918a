import { amount, DAYS, padded } from '../data/cells.mjs';
import { below, pick, scatter } from '../data/random.mjs';
import { race } from '../harness/race.mjs';

const PRICES_PER_PRODUCT = 10;
const DAYS_PER_PRICE = 170;

/** A product's prices follow without gaps and the last is open, so that a range and an ASOF join mean the same. */
function tables({ rows, referenceRows }) {
  const products = referenceRows / PRICES_PER_PRODUCT;
  const sku = (product) => `P${padded(product)}`;
  const input = {
    header: ['sale_id', 'sku', 'sold', 'quantity'],
    rows,
    cells: (row, random) => [row, sku(below(products, random)), pick(DAYS, random), 1 + below(20, random)],
  };
  const prices = {
    header: ['sku', 'valid_from', 'valid_to', 'price'],
    rows: referenceRows,
    cells(row, random) {
      const id = scatter(row, referenceRows);
      const [product, period] = [id % products, Math.floor(id / products)];
      const from = (product % DAYS_PER_PRICE) + period * DAYS_PER_PRICE;
      const to = period + 1 < PRICES_PER_PRODUCT ? DAYS[from + DAYS_PER_PRICE] : '';
      return [sku(product), DAYS[from], to, amount(random)];
    },
  };
  return { input, prices };
}

export default async function datedPrices(settings) {
  const range = { input: 'sold', from: 'valid_from', to: 'valid_to', type: 'date', toExclusive: true };
  const lookups = [{ reference: 'prices', on: ['sku'], add: ['price'], range }];
  const workload = { name: 'sales', rows: 1_000_000, referenceRows: 100_000, tables, lookups };
  const contenders = [{ name: 'rowmatch' }, { name: 'duckdb-wasm', atLeast: 3 }, { name: 'duckdb-native' }];
  const title = '1,000,000 sales against 100,000 dated prices, beside an ASOF join';
  return [await race({ title, workload, contenders }, settings)];
}
