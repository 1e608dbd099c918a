import { env } from 'cloudflare:workers';
import { createHandler, d1Source } from 'rowmatch/edge';

export default {
  fetch: createHandler({
    bucket: env.REFERENCES,
    lookups: [
      // Held whole in each isolate, from a cache file in R2.
      {
        reference: { cacheFile: 'customers.rmc' },
        on: [{ input: 'customer', reference: 'customer_key' }],
        noMatch: 'ignore',
      },
      // Asked for on demand, from a table in D1 of any size.
      {
        reference: { database: d1Source(env.DB, { table: 'items' }) },
        on: ['item'],
        cache: 'partial',
        noMatch: 'ignore',
      },
    ],
  }),
};
