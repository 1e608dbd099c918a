// What the tests use inside the page.
import * as core from 'rowmatch';
import * as rowmatch from 'rowmatch/worker';

const STOCK = 'sku,bin\nK1,north\nK2,south\n';

function collector(sink = {}) {
  const chunks = [];
  const state = { text: () => new Blob(chunks).text(), blob: () => new Blob(chunks) };
  state.aborted = new Promise((abort) => {
    state.stream = new WritableStream({ write: (chunk) => void chunks.push(chunk), abort, ...sink });
  });
  return state;
}

/** Gives some text and then nothing, for ever. */
function stalled(text = 'sku\nK1\n') {
  const state = {};
  state.cancelled = new Promise((cancel) => {
    state.waiting = new Promise((pull) => {
      const start = (controller) => controller.enqueue(new TextEncoder().encode(text));
      state.stream = new ReadableStream({ start, pull: () => pull(), cancel }, { highWaterMark: 0 });
    });
  });
  return state;
}

function describeError(error) {
  if (error instanceof core.RowmatchError) return JSON.parse(JSON.stringify(error));
  return { foreign: String(error) };
}

Object.assign(globalThis, {
  core,
  rowmatch,
  STOCK,
  collector,
  stalled,
  describeError,
  stock: (options) => ({ reference: { data: STOCK }, on: ['sku'], noMatch: 'ignore', ...options }),
  failureOf: (promise) => promise.then(() => 'no failure', describeError),
  ownWorker: () => new Worker(new URL('./own-worker.js', import.meta.url), { type: 'module' }),
});
