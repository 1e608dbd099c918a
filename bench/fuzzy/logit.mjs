// Fits a conditional logit by maximum likelihood. Each input chooses one of its candidates, or none, whose odds are 1.
import { MOST_CONFLICT_ODDS, oddsOf, sum } from './plain-measures.mjs';

/** A slight pull towards 0, which keeps a weight finite where its measure is never wrong. */
const RIDGE = 0.3;
const LONGEST_STEP = 2;
const SETTLED = 1e-4;

const dot = (one, other) => one.reduce((total, value, at) => total + value * other[at], 0);

function addTo(target, values, factor) {
  for (let at = 0; at < target.length; at++) target[at] += values[at] * factor;
}

function addSquare(matrix, values, factor) {
  for (let at = 0; at < matrix.length; at++) addTo(matrix[at], values, values[at] * factor);
}

/** Adds one input's part to the slope of the log-likelihood, and to its Fisher information. */
function addChoice({ candidates, right, share }, weights, slope, information) {
  const odds = candidates.map(({ values, isConflict }) => oddsOf(dot(values, weights), isConflict));
  const total = 1 + sum(odds);
  const mean = weights.map(() => 0);
  for (const [at, { values, isConflict }] of candidates.entries()) {
    const chance = odds[at] / total;
    // Near their ceiling, the odds of a conflict hardly answer to the weights.
    const response = isConflict ? 1 - odds[at] / MOST_CONFLICT_ODDS : 1;
    addTo(slope, values, share * response * ((at === right) - chance));
    addTo(mean, values, response * chance);
    addSquare(information, values, share * response ** 2 * chance);
  }
  addSquare(information, mean, -share);
}

/** Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting. */
function solve(matrix, vector) {
  const rows = matrix.map((row, at) => [...row, vector[at]]);
  for (const [at, pivot] of rows.entries()) {
    for (const row of rows) if (row !== pivot) addTo(row, pivot, -row[at] / pivot[at]);
  }
  return rows.map((row, at) => row.at(-1) / row[at]);
}

/** A choice has `candidates`, each with `values`; the place of the `right` one, or -1; and the `share` that it counts for. */
export function fitLogit(choices) {
  const weights = choices[0].candidates[0].values.map(() => 0);
  for (let longest = Infinity; longest > SETTLED; ) {
    const slope = weights.map((weight) => -RIDGE * weight);
    const information = weights.map((_, row) => weights.map((_, column) => (row === column ? RIDGE : 0)));
    for (const choice of choices) addChoice(choice, weights, slope, information);
    const step = solve(information, slope);
    longest = Math.max(...step.map(Math.abs));
    addTo(weights, step, Math.min(1, LONGEST_STEP / longest));
  }
  return weights;
}
