import { createHandler } from 'rowmatch/edge';

export const config = { runtime: 'edge' };

export default createHandler({
  lookups: {
    reference: { cacheFile: { url: process.env.CUSTOMERS_URL } },
    on: [{ input: 'customer', reference: 'customer_key' }],
    noMatch: 'ignore',
  },
});
