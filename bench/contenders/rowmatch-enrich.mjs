import { createLookup } from '../../dist/index.bundle.js';
import { timedOnObjects } from './objects/timed.mjs';

export const run = timedOnObjects(async (rows, referenceRows, { on, add }) => {
  const lookup = await createLookup({ reference: { data: referenceRows }, on, add, noMatch: 'ignore' });
  const { match } = await lookup.enrich(rows);
  await lookup.close();
  return match;
});
