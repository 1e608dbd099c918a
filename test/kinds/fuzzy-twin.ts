// Fuzzy scoring in plain JavaScript, as docs/fuzzy.md describes it, for texts in lower case. It scores every row.
// The measures are those to which the weights are fitted, so the kernel is held to what the fit saw.
import * as weights from '../../assembly/indexes/fuzzy/weights.ts';
import { measuresOf, oddsOf, read, similarity, sum, weigherOf } from '../../bench/fuzzy/plain-measures.mjs';

function oddsOfRow(input, row) {
  const { measures, isConflict } = measuresOf(input, row);
  return oddsOf(sum(Object.entries(weights).map(([name, weight]) => weight * measures[name])), isConflict);
}

/** By reference key, the similarity and confidence of each candidate. The keys are distinct, and none is the input. */
export function scoresOf(text, keys) {
  const texts = [text, ...keys].map(read);
  const [input, ...rows] = texts.map(weigherOf(texts.slice(1)));
  const candidates = rows.filter(({ grams }) => [...grams].some((gram) => input.grams.has(gram)));
  const odds = candidates.map((row) => oddsOfRow(input, row));
  return new Map(candidates.map((row, at) => [row.text, [similarity(input, row), odds[at] / (1 + sum(odds))]]));
}
