// Fits the weights of fuzzy matching, and writes them into the kernel's source. Run it after a build:
//   ROWMATCH_PUBLIC_DATA=folder node bench/fuzzy/fit.mjs
// The folder holds `names` and `febrl`, as docs/fuzzy.md describes. The same data always gives the same weights.
import { readFileSync, writeFileSync } from 'node:fs';
import { choicesOf } from './choices.mjs';
import { FITTING_SEED, generatedTasks } from './generate.mjs';
import { fitLogit } from './logit.mjs';
import { publicSets, thinned } from './tasks.mjs';

const WEIGHTS = new URL('../../assembly/indexes/fuzzy/weights.ts', import.meta.url);
/** What an input counts for. The real names count most, since generated tasks are easier than real ones. */
const SHARES = { names: 1, febrl: 0.1, products: 0.25, addresses: 0.25, companies: 0.25 };
/** A whole task counts for less than its thinned copy, in which more inputs have no right row. */
const WHOLE_SHARE = 0.5;

const sets = { ...(await publicSets()), ...generatedTasks(FITTING_SEED) };
if (!sets.names) throw new Error('Set ROWMATCH_PUBLIC_DATA to the folder that holds names and febrl.');

const choices = [];
let names;
async function addTask(task, share) {
  for (const { candidates, right } of await choicesOf(task)) {
    names ??= Object.keys(candidates[0].measures);
    const listed = candidates.map(({ measures, isConflict }) => ({ values: Object.values(measures), isConflict }));
    choices.push({ candidates: listed, right, share });
  }
}

for (const [set, tasks] of Object.entries(sets)) {
  for (const task of tasks) {
    await addTask(task, SHARES[set] * WHOLE_SHARE);
    await addTask(thinned(task), SHARES[set]);
  }
}

const weights = Object.fromEntries(fitLogit(choices).map((weight, at) => [names[at], Number(weight.toFixed(2))]));
const before = readFileSync(WEIGHTS, 'utf8');
const source = before.replace(/(\w+): f32 = .*;/g, (_, name) => `${name}: f32 = ${weights[name]};`);
writeFileSync(WEIGHTS, source);
console.table(weights);
console.log(`Fitted on ${choices.length} inputs. ${source === before ? 'The weights are unchanged.' : 'Build again.'}`);
