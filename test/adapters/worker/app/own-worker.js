import { duckdb } from 'rowmatch/duckdb';
import { exposeRowmatch } from 'rowmatch/worker';
import { xlsx } from 'rowmatch/xlsx';

// Late, so that the caller's greeting is missed.
await new Promise((resolve) => setTimeout(resolve, 50));
exposeRowmatch({ use: [duckdb(), xlsx()] });

addEventListener('message', ({ data }) => {
  if (data === 'ping') postMessage('pong');
  if (data === 'throw') throw new Error('no business of the lookups');
  if (data === 'close') close();
});
