// Each run has a new workerd, whose first request loads the reference from R2. Local workerd has no memory limit.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Miniflare } from 'miniflare';
import { buildCacheFile } from '../../dist/adapters/node/index.bundle.js';
import { generate } from '../data/generate.mjs';
import { orders } from '../data/orders.mjs';
import { megabytes } from '../harness/print-race.mjs';
import { printTable, whole } from '../harness/table.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const POSTED_ROWS = 10_000;
/** The CPU time of a request on Cloudflare's free plan. */
const FREE_PLAN_MS = 10;
const CONNECTIONS = 16;
const WARM_UP_MS = 1000;
const LOAD_MS = 2000;
const UPLOAD = `export default {
  fetch: (request, env) => env.REFERENCES.put('reference', request.body).then(() => new Response()),
};`;

const rowsOf = async (file) =>
  (await readFile(file, 'utf8'))
    .trimEnd()
    .split('\n')
    .slice(1)
    .map((line) => line.split(','));

/** What each Worker finds in R2. */
const references = {
  async rowmatch({ reference, on, add }) {
    const chunks = [];
    const destination = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
    await buildCacheFile({ reference: { file: reference }, on, add }, destination);
    return Buffer.concat(chunks);
  },
  map: async ({ reference }) => Buffer.from(JSON.stringify((await rowsOf(reference)).map((row) => row.slice(0, 3)))),
};

async function start(name) {
  const { outputFiles } = await build({
    stdin: { contents: await readFile(join(ROOT, 'bench/workers', `${name}.mjs`)), resolveDir: ROOT },
    ...{ bundle: true, write: false, format: 'esm', conditions: ['workerd'], external: ['cloudflare:*', '*.wasm'] },
  });
  const kernel = await readFile(join(ROOT, 'dist/wasm/kernel.wasm'));
  const modules = [
    { type: 'ESModule', path: join(ROOT, 'worker.js'), contents: outputFiles[0].text },
    { type: 'CompiledWasm', path: join(ROOT, 'kernel.wasm'), contents: kernel },
  ];
  const common = { compatibilityDate: '2026-04-01', r2Buckets: ['REFERENCES'], unsafeDirectSockets: [{}] };
  const workers = [
    { ...common, name, modulesRoot: ROOT, modules },
    { ...common, name: 'upload', modules: true, script: UPLOAD },
  ];
  return new Miniflare({ cf: false, workers });
}

async function send(url, agent, body) {
  const options = body ? { agent, method: 'POST', headers: { 'content-type': 'text/csv' } } : { agent };
  const [response] = await once(request(url, options).end(body), 'response');
  if (response.statusCode !== 200) throw new Error(`${url} answered with status ${response.statusCode}`);
  return Buffer.concat(await response.toArray());
}

async function perSecond(ask, milliseconds) {
  const startedAt = performance.now();
  // New connections each time, since workerd closes those that were idle.
  const agent = new Agent({ keepAlive: true });
  let count = 0;
  async function connection() {
    while (performance.now() - startedAt < milliseconds) await ask(agent, count++);
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection)).finally(() => agent.destroy());
  return (1000 * count) / (performance.now() - startedAt);
}

async function runOnce(name, { reference, keys, body }) {
  const miniflare = await start(name);
  try {
    await send(await miniflare.unsafeGetDirectURL('upload'), false, reference);
    const url = await miniflare.unsafeGetDirectURL(name);
    const get = (agent, count) => send(`${url}?customer=${keys[count % keys.length]}`, agent);
    const post = (agent) => send(url, agent, body);
    const warmRate = (ask) => perSecond(ask, WARM_UP_MS).then(() => perSecond(ask, LOAD_MS));
    const startedAt = performance.now();
    const first = await get(false, 0);
    const firstMs = performance.now() - startedAt;
    return { firstMs, gets: await warmRate(get), posts: await warmRate(post), answer: `${first}${await post(false)}` };
  } finally {
    await miniflare.dispose();
  }
}

export default async function workerd({ only, repeat }, referenceRows = 1_000_000) {
  const names = Object.keys(references).filter((name) => !only || only.includes(name));
  if (names.length === 0) return [];
  const { input, lookups } = (await generate(orders({ rows: POSTED_ROWS, referenceRows }))).full;
  const keys = (await rowsOf(lookups[0].reference)).slice(0, POSTED_ROWS).map(([key]) => key);
  const body = await readFile(input);

  const results = [];
  const answers = new Set();
  for (const name of names) {
    const reference = await references[name](lookups[0]);
    const runs = [];
    while (runs.length < repeat) runs.push(await runOnce(name, { reference, keys, body }));
    const median = (figure) => runs.map((run) => run[figure]).sort((one, other) => one - other)[repeat >> 1];
    for (const { answer } of runs) answers.add(answer);
    results.push({
      name,
      bytes: reference.length,
      firstMs: median('firstMs'),
      gets: median('gets'),
      posts: median('posts'),
    });
  }
  printTable(
    `${whole(referenceRows)} rows from R2: a cache file, and a Map built from JSON (${CONNECTIONS} connections)`,
    [
      [
        '',
        'MB in R2',
        'first answer, ms',
        'GET/s',
        `POST/s of ${whole(POSTED_ROWS)} rows`,
        `rows in ${FREE_PLAN_MS} ms`,
      ],
      ...results.map(({ name, bytes, firstMs, gets, posts }) => [
        name,
        megabytes(bytes),
        ...[firstMs, gets, posts, (posts * POSTED_ROWS * FREE_PLAN_MS) / 1000].map(whole),
      ]),
    ],
  );
  if (answers.size > 1) throw new Error('The answers differ.');
  return results;
}
