import type { Worker } from 'playwright-core';

type Fate = 'works' | 'cannot start' | 'does not load' | 'dies';

/**
 * Makes a running worker share even a short job, on any machine: it sees four cores and a clock that races, and its
 * timers wait for the workers that it is starting. Gives a function that tells what those did.
 */
export async function forceNestedWorkers(outer: Worker, fate: Fate = 'works') {
  await outer.evaluate((fate) => {
    const { Worker: RealWorker, setTimeout: realTimeout } = globalThis;
    const seen = { started: 0, running: 0, results: 0 };
    const starting = [];
    let now = 0;
    Object.defineProperty(navigator, 'hardwareConcurrency', { value: 4 });
    performance.now = () => (now += 20);
    class Worker extends RealWorker {
      posts = 0;
      constructor(url, options) {
        seen.started++;
        if (fate === 'cannot start') throw new DOMException('Not here.', 'SecurityError');
        super(fate === 'does not load' ? 'missing.js' : url, options);
        seen.running++;
        starting.push(new Promise((end) => ['message', 'error'].map((type) => this.addEventListener(type, end))));
        this.addEventListener('message', ({ data }) => data.result && seen.results++);
      }
      postMessage(order, transfer) {
        // An order that makes no sense is an uncaught error there.
        super.postMessage(fate === 'dies' && ++this.posts === 4 ? null : order, transfer);
      }
      terminate() {
        seen.running--;
        super.terminate();
      }
    }
    const setTimeout = (work, ms) => realTimeout(() => Promise.all(starting).then(work), ms);
    Object.assign(globalThis, { seen, Worker, setTimeout });
  }, fate);
  return () => outer.evaluate(() => globalThis.seen);
}
