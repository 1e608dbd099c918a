// Turns tasks into what the fit learns from: for each input, the measures of its candidates, and which of them is right.

import { FUZZY_CANDIDATES } from '../../dist/kernel/generated.js';
import { foldCharacters } from '../../dist/keys/fold.js';
import { NAMED_RULES } from '../../dist/keys/rules.js';
import { measuresOf, read, weigherOf } from './plain-measures.mjs';
import { candidatesOf, keysOf } from './tasks.mjs';

const LOOSE = NAMED_RULES.get('loose');

/** Which rows are candidates does not depend on the weights, so the built kernel finds them. */
export async function choicesOf(task) {
  const keys = keysOf(task);
  const textOf = (row) => foldCharacters(keys.map((key) => row[key] ?? '').join(' '), LOOSE);
  const texts = new Map(task.reference.map((row) => [row.id, textOf(row)]));
  const rows = new Map([...new Set(texts.values())].map((text) => [text, read(text)]));
  const weighed = weigherOf([...rows.values()]);
  for (const [text, row] of rows) rows.set(text, weighed(row));
  return (await candidatesOf(task, FUZZY_CANDIDATES)).flatMap((candidates, at) => {
    // An equal key is certain, whatever the weights.
    if (candidates.length === 0 || candidates[0].confidence === 1) return [];
    const input = weighed(read(textOf(task.input[at])));
    const found = [...new Set(candidates.map(({ id }) => texts.get(id)))].sort();
    return {
      candidates: found.map((text) => measuresOf(input, rows.get(text), keys.length)),
      right: found.indexOf(texts.get(task.input[at].truth)),
    };
  });
}
