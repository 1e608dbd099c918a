import { amount, city, DAYS, padded, person } from './cells.mjs';
import { below, pick, scatter } from './random.mjs';

const STATUSES = ['shipped', 'pending', 'delivered', 'returned'];
const SEGMENTS = ['retail', 'trade', 'public'];

/**
 * Orders that gain their customer's name and city. As it comes, this is the standard workload: rows of about 50 bytes
 * whose keys are spread evenly and match nine times in ten. Each option changes one thing about it.
 */
export function orders({
  name = 'orders',
  rows = 2_000_000,
  referenceRows = 10_000,
  matching = 0.9,
  chooseCustomer = below,
  on = ['customer'],
  key = (id) => [`C${padded(id)}`],
  inputKey = key,
  moreColumns = [],
  moreCells = () => [],
  customerName = person,
  dialect = {},
  lookup = {},
} = {}) {
  const tables = (size) => ({
    input: {
      ...dialect,
      header: ['order_id', ...on, 'ordered', 'quantity', 'amount', 'status', ...moreColumns],
      rows: size.rows,
      cells(row, random) {
        const id = chooseCustomer(size.referenceRows, random) + (random() < matching ? 0 : size.referenceRows);
        const details = [pick(DAYS, random), 1 + below(20, random), amount(random), pick(STATUSES, random)];
        return [100_000_000 + row, ...inputKey(id, random), ...details, ...moreCells(random)];
      },
    },
    customers: {
      ...dialect,
      header: [...on, 'name', 'city', 'segment'],
      rows: size.referenceRows,
      cells: (row, random) => [
        ...key(scatter(row, size.referenceRows)),
        customerName(random),
        city(random),
        pick(SEGMENTS, random),
      ],
    },
  });
  const lookups = [{ reference: 'customers', on, add: ['name', 'city'], ...lookup }];
  return { name, rows, referenceRows, tables, lookups };
}
