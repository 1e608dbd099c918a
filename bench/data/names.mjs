import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { preview } from '../../dist/index.bundle.js';
import { below, pick, seededRandom, skewed } from './random.mjs';

const VOCABULARY = 200_000;
const SOUNDS = ['b c d f g h k l m n p r s t v w br ch st tr', 'a e i o u ai ou', '  n r l s t'].map((all) =>
  all.split(' '),
);
const times = (length, make) => Array.from({ length }, make);

/** Names whose words follow Zipf's law, and inputs that each have a typing error and may have their words turned. */
export function generatedNames(referenceRows, rows) {
  const random = seededRandom(1);
  const syllable = () => SOUNDS.map((sounds) => pick(sounds, random)).join('');
  const words = times(VOCABULARY, () => times(2 + below(2, random), syllable).join(''));
  const reference = times(referenceRows, () =>
    times(3 + below(2, random), () => words[skewed(VOCABULARY, random)]).join(' '),
  );
  const truth = times(rows, () => pick(reference, random));
  const input = truth.map((name) => {
    const at = below(name.length, random);
    const parts = (name.slice(0, at) + pick(['', 'e', 'x'], random) + name.slice(at + 1)).split(' ');
    return (random() < 0.3 ? parts.reverse() : parts).join(' ');
  });
  return { reference, input, truth };
}

/** Each task is a folder with reference.csv (id, name) and input.csv (name, the right id). They become one list. */
export async function publicNames(folder) {
  const rowsOf = async (...path) =>
    (await preview({ data: readFileSync(join(folder, ...path)), skipLines: 0 }, { rows: 1e6 })).rows;
  const all = { reference: [], input: [], truth: [] };
  for (const task of readdirSync(folder)) {
    const names = new Map(await rowsOf(task, 'reference.csv'));
    all.reference.push(...names.values());
    for (const [name, id] of await rowsOf(task, 'input.csv')) {
      all.input.push(name);
      all.truth.push(names.get(id));
    }
  }
  return all;
}
