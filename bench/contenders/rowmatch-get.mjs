import { createLookup } from '../../dist/index.bundle.js';
import { timedOnKeys } from './objects/timed.mjs';

export const run = timedOnKeys((referenceRows, { on, add }) =>
  createLookup({ reference: { data: referenceRows }, on, add }),
);
