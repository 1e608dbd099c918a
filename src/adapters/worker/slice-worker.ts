// The script of a worker that another worker starts, to share a run with.
import { serveSlices } from '../../exec/workers/serve.ts';

const obey = serveSlices((answer, transfer) => postMessage(answer, { transfer }));
// The worker that started this one hears of an error, and ends it.
addEventListener('message', ({ data }) => obey(data).catch(reportError));
addEventListener('messageerror', reportError);
