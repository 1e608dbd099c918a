// The handler's GET beside a hand-written handler with a Map, both called in this process, with no network between.
import { createHandler } from '../../dist/adapters/edge/index.bundle.js';
import { printTable, whole } from '../harness/table.mjs';

const REFERENCE_ROWS = 100_000;
const REQUESTS = 2000;
/** The contenders take turns, so that a busy moment of the machine falls on both. */
const TURNS = 10;

const rows = Array.from({ length: REFERENCE_ROWS }, (_, at) => [`K${at}`, `Customer ${at}`, `City ${at % 997}`]);

const contenders = {
  rowmatch() {
    const data = `customer,name,city\n${rows.join('\n')}\n`;
    return createHandler({ lookups: { reference: { data }, on: ['customer'] } });
  },
  map() {
    const customers = new Map(rows.map(([customer, name, city]) => [customer, { name, city }]));
    return async (request) => {
      const found = customers.get(new URL(request.url).searchParams.get('customer'));
      return found ? Response.json(found) : new Response(null, { status: 404 });
    };
  },
};

async function perSecond(handler, requests) {
  const startedAt = performance.now();
  for (const request of requests) await handler(request);
  return (1000 * requests.length) / (performance.now() - startedAt);
}

export default async function get({ only, repeat }) {
  const names = Object.keys(contenders).filter((name) => !only || only.includes(name));
  if (names.length === 0) return [];
  const handlers = names.map((name) => contenders[name]());
  const requests = Array.from(
    { length: REQUESTS },
    (_, at) => new Request(`http://localhost/?customer=K${(at * 7919) % REFERENCE_ROWS}`),
  );
  for (const request of requests) {
    const answers = await Promise.all(handlers.map(async (handler) => (await handler(request)).text()));
    if (new Set(answers).size > 1) throw new Error('The answers differ.');
  }

  const rates = names.map(() => []);
  for (let turn = 0; turn < TURNS * repeat; turn++) {
    for (const [at, handler] of handlers.entries()) rates[at].push(await perSecond(handler, requests));
  }
  const median = (figures) => figures.sort((one, other) => one - other)[figures.length >> 1];
  const results = names.map((name, at) => ({ name, gets: median(rates[at]) }));
  printTable(`GET of one key among ${whole(REFERENCE_ROWS)}, from a Request to its Response`, [
    ['', 'GET/s', `against ${names.at(-1)}`],
    ...results.map(({ name, gets }) => [name, whole(gets), (gets / results.at(-1).gets).toFixed(2)]),
  ]);
  return results;
}
