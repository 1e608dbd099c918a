// The script of a worker thread. The build bundles it, since loading its modules one by one would double its start.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { serveSlices } from '../../exec/workers/serve.ts';

const port = parentPort as MessagePort;
const obey = serveSlices((answer, transfer) => port.postMessage(answer, transfer));
const end = (): never => process.exit(1);
port.on('message', (order) => obey(order).catch(end)).on('messageerror', end);
