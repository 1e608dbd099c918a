import { env } from 'cloudflare:workers';
import { createHandler } from 'rowmatch/edge';

export default {
  fetch: createHandler({
    bucket: env.REFERENCES,
    // A million of these rows take a little more than the default.
    memoryMB: 96,
    lookups: { reference: { cacheFile: 'reference' }, on: ['customer'], noMatch: 'ignore' },
  }),
};
