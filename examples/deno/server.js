// deno serve --allow-read --allow-write --allow-env --allow-sys=cpus server.js, or bun server.js
import { readFile } from 'node:fs/promises';
import { duckdb } from 'rowmatch/duckdb';
import { createHandler } from 'rowmatch/edge';

export default {
  fetch: createHandler({
    use: [duckdb()],
    lookups: {
      reference: { data: await readFile(new URL('../customers.csv', import.meta.url)) },
      on: [{ input: 'customer', reference: 'customer_key' }],
      cache: 'partial',
      noMatch: 'ignore',
    },
  }),
};
