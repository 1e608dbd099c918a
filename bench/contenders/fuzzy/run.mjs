// Finds the best reference name for each input name, and prints the time that took with the names found.
import { readFileSync } from 'node:fs';
import { peakBytes } from '../../harness/peak-memory.mjs';

/** Each takes its library and the reference, and gives a function from the inputs to their best names. */
const CONTENDERS = {
  async rowmatch({ createLookup }, reference) {
    const lookup = await createLookup({
      reference: { data: reference.map((found) => ({ found })) },
      on: [{ input: 'name', reference: 'found', match: 'fuzzy' }],
      noMatch: 'ignore',
      fuzzy: { minConfidence: 0 },
    });
    return async (input) => (await lookup.enrich(input.map((name) => ({ name })))).match.map(({ found }) => found);
  },
  minisearch({ default: MiniSearch }, reference) {
    const index = new MiniSearch({ fields: ['name'] });
    index.addAll(reference.map((name, id) => ({ name, id })));
    return (input) => input.map((name) => reference[index.search(name, { fuzzy: 0.2 })[0]?.id]);
  },
  fuzzball({ extract, full_process }, reference) {
    const choices = reference.map((name) => full_process(name));
    const options = { limit: 1, full_process: false };
    return (input) => input.map((name) => reference[extract(full_process(name), choices, options)[0][2]]);
  },
};

const [name, file, rows] = process.argv.slice(2);
const { reference, input } = JSON.parse(readFileSync(file, 'utf8'));
const library = await import(name === 'rowmatch' ? '../../../dist/index.bundle.js' : name);
const startedAt = performance.now();
const search = await CONTENDERS[name](library, reference);
const builtAt = performance.now();
const found = await search(input.slice(0, Number(rows)));
const searchMs = performance.now() - builtAt;
console.log(JSON.stringify({ buildMs: builtAt - startedAt, searchMs, peakBytes: peakBytes(), found }));
