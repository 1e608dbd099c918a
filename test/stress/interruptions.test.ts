// Whatever stops a run, its outputs are whole or absent, nothing stays open, and the lookup still works.
import { existsSync, readdirSync, readlinkSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildCacheFile, createLookup } from '../../src/adapters/node/index.ts';
import { collector, failureOf, STOCK, scratch } from '../harness.ts';
import { lacks } from '../programs.ts';
import { spyOnKernels } from '../properties/kernel-spy.ts';

const CHUNKS = ['sk', 'u,qty\n', 'K1,1\nK9,', '2\nK2,3,surplus\n', 'K2,4\n'];
const INPUT = CHUNKS.join('');
const MATCHES = 'sku,qty,bin\nK1,1,north\nK2,4,south\n';
const OPTIONS = { reference: { data: STOCK }, on: ['sku'], noMatch: 'no-match-output' };
const cause = new Error('on purpose');
const noProc = lacks('/proc', existsSync('/proc/self/fd'));

function openFilesIn(folder) {
  const paths = readdirSync('/proc/self/fd')
    .map((fd) => `/proc/self/fd/${fd}`)
    .filter(existsSync);
  return paths.map((path) => readlinkSync(path)).filter((path) => path.startsWith(folder));
}

/** A stream of `chunks` that calls `step` before each, and before its end. */
function stepped(chunks, step) {
  const rest = [...chunks];
  async function pull(controller) {
    await step();
    if (rest.length > 0) controller.enqueue(Buffer.from(rest.shift()));
    else controller.close();
  }
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** Calls `attempt` with a step that does `act` the first time, then the second, and so on until it is not reached. */
async function atEveryStep(attempt) {
  for (let nth = 0; ; nth++) {
    let steps = 0;
    const isDone = await attempt((act) => () => (steps++ === nth ? act() : undefined));
    if (isDone) return nth;
  }
}
const fail = () => Promise.reject(cause);

async function expectToWork(lookup) {
  const [match, noMatch, error] = [collector(), new WritableStream(), new WritableStream()];
  await lookup.run({ data: INPUT }, { output: { match: match.stream, noMatch, error }, onBadRow: 'error-output' });
  expect(match.text()).toBe(MATCHES);
}

describe.skipIf(noProc).each([
  ['full', ['out.csv', 'missed.csv.gz', 'errors.jsonl']],
  ['full', ['out.xlsx', 'missed.parquet', 'errors.arrow']],
  [{ mode: 'partial', batchSize: 1 }, ['out.csv', 'missed.csv', 'errors.csv']],
])('with the cache %j and the outputs %j', (cache, outputNames) => {
  /** `stop` gives the options of one run, from the step at which it is to go wrong. */
  async function sweep(code, stop) {
    const { folder, path } = scratch();
    const [match, noMatch, error] = outputNames.map(path);
    const lookup = await createLookup({ ...OPTIONS, cache });
    const points = await atEveryStep(async (once) => {
      const { data = INPUT, output, signal } = stop(once);
      const running = lookup.run(
        { data },
        { output: { match, noMatch, error, ...output }, onBadRow: 'error-output', signal },
      );
      const failure = await running.then(
        () => undefined,
        (reason) => reason,
      );
      expect(openFilesIn(folder)).toEqual([]);
      if (!failure) return true;
      expect(failure).toMatchObject({ code });
      expect(readdirSync(folder)).toEqual([]);
      await expectToWork(lookup);
    });
    expect(points).toBeGreaterThan(1);
    expect(readdirSync(folder).filter((name) => !outputNames.includes(name))).toEqual([]);
    await lookup.close();
  }

  test('a reader that fails at any point', () => sweep('io_failed', (once) => ({ data: stepped(CHUNKS, once(fail)) })));

  test('a writer that fails at any point', () =>
    sweep('io_failed', (once) => {
      const step = once(fail);
      return { output: { noMatch: new WritableStream({ start: step, write: step, close: step }) } };
    }));

  test('a cancel at any read or write, even one that never ends', () =>
    sweep('aborted', (once) => {
      const controller = new AbortController();
      const step = once(() => new Promise(() => controller.abort()));
      const noMatch = new WritableStream({ write: step, close: step });
      return { data: stepped(CHUNKS, step), output: { noMatch }, signal: controller.signal };
    }));

  test('a cancel at any turn of the event loop', () =>
    sweep('aborted', (once) => {
      const controller = new AbortController();
      const step = once(() => controller.abort());
      let turns = 0;
      // Ever longer strides, since a run on DuckDB takes thousands of turns.
      const turn = (wait) => {
        if (wait === 0) step();
        if (!controller.signal.aborted && turns++ < 100_000)
          setImmediate(turn, wait > 0 ? wait - 1 : turns >> 3).unref();
      };
      turn(0);
      return { signal: controller.signal };
    }));
});

test.skipIf(noProc)('a reference that fails at any point leaves no cache file', async () => {
  const { folder, path } = scratch();
  await atEveryStep(async (once) => {
    const building = buildCacheFile({ ...OPTIONS, reference: { data: stepped(STOCK, once(fail)) } }, path('stock.rmc'));
    const failure = await building.then(
      () => undefined,
      (reason) => reason,
    );
    expect(openFilesIn(folder)).toEqual([]);
    expect(readdirSync(folder)).toEqual(failure ? [] : ['stock.rmc']);
    if (failure) expect(failure).toMatchObject({ code: 'io_failed', cause });
    return !failure;
  });
});

test('an output whose folder goes away fails the run', async () => {
  const { path } = scratch();
  const inner = scratch();
  const lookup = await createLookup({ ...OPTIONS, noMatch: 'drop' });
  const data = stepped(['sku\nK1\n'], () => readdirSync(inner.folder).map((name) => rmSync(inner.path(name))));
  expect((await failureOf(lookup.run({ data }, { output: { match: inner.path('out.csv') } }))).code).toBe('io_failed');
  expect((await lookup.run({ data: 'sku\nK1\n' }, { output: { match: path('out.csv') } })).rows).toBe(1);
});

test("runs that end in every way give the kernel's memory back", async () => {
  const kernels = spyOnKernels();
  const lookup = await createLookup([
    { ...OPTIONS, noMatch: 'fail', compare: 'ci', on: ['sku'] },
    {
      reference: { data: 'low,high,size\n1,2,small\n' },
      range: { input: 'qty', from: 'low', to: 'high', type: 'integer' },
    },
  ]);
  const inputs = ['sku,qty\nk1,1\n', 'sku,qty\nK9e\u0301,1\n', 'sku,qty\nK1,x\n', 'sku,qty\nK1,1\n"', 'other\n', ''];
  async function sizeAfter(rounds) {
    for (let round = 0; round < rounds; round++) {
      const output = () => ({ match: new WritableStream() });
      await Promise.allSettled([
        ...inputs.map((data) => lookup.run({ data }, { output: output(), explainMisses: true })),
        lookup.run({ data: stepped([inputs[0]], fail) }, { output: output() }),
        lookup.get({ sku: 'K1', qty: 1 }),
        lookup.enrich([{ sku: 'K9' }]),
      ]);
    }
    return kernels[0].memory.buffer.byteLength;
  }
  const settled = await sizeAfter(20);
  expect(await sizeAfter(1000)).toBe(settled);
});
