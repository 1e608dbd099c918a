// The labelled tasks, and the figures that say how well the built library does on them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createLookup, preview } from '../../dist/index.bundle.js';
import { sum } from './plain-measures.mjs';

const PRECISION = 0.9;
const BANDS = 5;
const DEFAULT_CONFIDENCE = 0.5;

async function rowsOf(path) {
  const { columns, rows } = await preview({ data: readFileSync(path), skipLines: 0 }, { rows: 1e6 });
  return rows.map((cells) => Object.fromEntries(columns.map((column, at) => [column.name ?? column, cells[at]])));
}

/** Each task is a folder with reference.csv (id, then the keys) and input.csv (the keys, then truth: the right id). */
function publicTasks(folder) {
  const taskOf = async (task) => ({
    reference: await rowsOf(join(folder, task, 'reference.csv')),
    input: await rowsOf(join(folder, task, 'input.csv')),
  });
  return Promise.all(readdirSync(folder).sort().map(taskOf));
}

/** Nothing, unless ROWMATCH_PUBLIC_DATA names their folder. */
export async function publicSets() {
  const folder = process.env.ROWMATCH_PUBLIC_DATA;
  if (!folder) return {};
  return { names: await publicTasks(join(folder, 'names')), febrl: await publicTasks(join(folder, 'febrl')) };
}

/** Without a quarter of the reference, some inputs have no right row, and confidence has to say so. */
export const thinned = ({ reference, input }) => ({ reference: reference.filter(({ id }) => id % 4), input });

export const keysOf = ({ reference }) => Object.keys(reference[0]).filter((name) => name !== 'id');

/** For each input, its best candidates: `id` and `confidence`. */
export async function candidatesOf(task, maxMatches) {
  const lookup = await createLookup({
    reference: { data: task.reference },
    on: keysOf(task).map((input) => ({ input, match: 'fuzzy' })),
    add: ['id'],
    noMatch: 'ignore',
    fuzzy: { minConfidence: 0, maxMatches },
  });
  const { match } = await lookup.enrich(task.input.map((row, at) => ({ ...row, at })));
  await lookup.close();
  const lists = task.input.map(() => []);
  for (const { at, id, _Confidence } of match) if (id !== null) lists[at].push({ id, confidence: Number(_Confidence) });
  return lists;
}

async function answersOf(tasks) {
  const all = [];
  for (const task of tasks) {
    const ids = new Set(task.reference.map(({ id }) => id));
    const answerOf = ([best], at) => ({
      isRight: best?.id === task.input[at].truth,
      isFindable: ids.has(task.input[at].truth),
      confidence: best?.confidence ?? 0,
    });
    all.push((await candidatesOf(task, 1)).map(answerOf));
  }
  return all;
}

const count = (answers, field) => answers.filter((answer) => answer[field]).length;

function recallOf(answers) {
  const sorted = answers.toSorted((one, other) => other.confidence - one.confidence);
  let [right, found] = [0, 0];
  for (const [at, { isRight, confidence }] of sorted.entries()) {
    right += isRight;
    if (sorted[at + 1]?.confidence !== confidence && right >= PRECISION * (at + 1)) found = right;
  }
  return found / count(answers, 'isFindable');
}

function confidenceErrorOf(answers) {
  const gaps = Array(BANDS).fill(0);
  for (const { confidence, isRight } of answers) {
    gaps[Math.min(BANDS - 1, Math.floor(confidence * BANDS))] += confidence - isRight;
  }
  return sum(gaps.map(Math.abs)) / answers.length;
}

/** Accuracy is the mean of the whole tasks. The rest are of the thinned tasks, pooled. */
export async function figuresOf(tasks) {
  const whole = (await answersOf(tasks)).filter((answers) => count(answers, 'isFindable') > 0);
  const answers = (await answersOf(tasks.map(thinned))).flat();
  const matches = answers.filter(({ confidence }) => confidence >= DEFAULT_CONFIDENCE);
  return {
    accuracy: sum(whole.map((each) => count(each, 'isRight') / count(each, 'isFindable'))) / whole.length,
    recall: recallOf(answers),
    confidenceError: confidenceErrorOf(answers),
    defaultPrecision: count(matches, 'isRight') / matches.length,
    defaultRecall: count(matches, 'isRight') / count(answers, 'isFindable'),
  };
}
