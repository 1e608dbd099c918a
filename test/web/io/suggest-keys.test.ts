import { expect, test } from 'vitest';
import { suggestKeys } from '../../../web/io/suggest-keys.ts';

const sampleOf = (table) => Object.entries(table).map(([name, cells]) => ({ name, cells: cells.split(' ') }));

test.each([
  ["the file's subject and its id", { id: '1 2 3', customer_id: '7 8 9' }, { id: '4 5 6' }, ['customer_id = id']],
  [
    'shared words under other names',
    { buyer: 'ada BÖ', qty: '1 2' },
    { login: 'Ada bo', rank: '5 6' },
    ['buyer = login'],
  ],
  [
    'a second part where the first repeats',
    { store: 'N N S', sku: 'a b a' },
    { store: 'N N S S', sku: 'a b a b' },
    ['sku = sku', 'store = store'],
  ],
  ['nothing for small numbers that are shared by chance', { qty: '1 2 3' }, { floor: '3 8 9' }, []],
])('it suggests %s', (_, input, reference, expected) => {
  const keys = suggestKeys(sampleOf(input), sampleOf(reference), 'customers.csv');
  expect(keys.map((key) => `${key.input} = ${key.reference}`).sort()).toEqual(expected);
});
