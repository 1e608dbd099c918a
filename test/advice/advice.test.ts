// Advice must work. Each scenario provokes an error or a warning, and every cure that it offers is then followed.
import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { partsOf } from '../../src/base/advice.ts';
import { jobOf, NOT_THIS_TIME, outcomeOf, withOption } from './follow.ts';
import { OUT_OF_REACH, SCENARIOS } from './scenarios.ts';

const labelOf = (option, value) => (value === undefined ? option : `${option}: ${JSON.stringify(value)}`);

/** Each is a list of the settings that work only together. A value that is at fault is no cure. */
const curesOf = (problem) =>
  partsOf(problem)
    .map(({ cures }) => cures.filter((cure) => !('current' in cure)))
    .filter(({ length }) => length > 0);

/** Gives nothing if the scenario passes this cure over. */
function follow(short, settings, answers, { source, message }) {
  let job = jobOf(short);
  for (const { option, value } of settings) {
    const label = labelOf(option, value);
    expect(value !== undefined || label in answers, `Say how to follow "${label}" in: ${message}`).toBe(true);
    const answer = label in answers ? answers[label] : value;
    if (answer === NOT_THIS_TIME) return undefined;
    job = typeof answer === 'function' ? jobOf({ ...short, ...answer() }) : withOption(job, option, answer, source);
  }
  return job;
}

const problemOf = ({ error, warnings }, code) => error ?? warnings.find((warning) => warning.code === code);

/** Follows every cure of a scenario, and gives those that it followed. */
async function play([code, , short, given]) {
  // Any error in a last line adds that this may be a footer.
  const answers = { skipLastLines: NOT_THIS_TIME, ...given };
  const problem = problemOf(await outcomeOf(jobOf(short)), code);
  expect(problem?.code, problem?.message).toBe(code);
  const followed = [];
  for (const settings of curesOf(problem)) {
    const job = follow(short, settings, answers, problem);
    if (!job) continue;
    const labels = settings.map(({ option, value }) => labelOf(option, value));
    expect(problemOf(await outcomeOf(job), code)?.message, `After ${labels}, from: ${problem.message}`).toBeUndefined();
    followed.push(...settings.map(({ option }) => option), ...labels);
    followed.push(...settings.map(({ option }) => labelOf(option, answers[option])));
  }
  expect(followed, `Nothing to follow in: ${problem.message}`).not.toEqual([]);
  return followed;
}

const played = new Map();
const playOnce = (scenario) => played.get(scenario) ?? played.set(scenario, play(scenario)).get(scenario);

for (const scenario of SCENARIOS) test(`${scenario[0]}: ${scenario[1]}`, () => playOnce(scenario));

function literalOf(node) {
  if (node && ts.isStringLiteral(node)) return node.text;
  const keywords = { [ts.SyntaxKind.TrueKeyword]: true, [ts.SyntaxKind.NullKeyword]: null };
  return keywords[node?.kind];
}

/** Each option that the source advises, with its value where that is written out, and a file that does so. */
function advisedInSource() {
  const root = new URL('../../src/', import.meta.url);
  const advised = new Map();
  for (const file of readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.ts'))) {
    const visit = (node) => {
      const [option, value] = ts.isCallExpression(node) && node.expression.text === 'option' ? node.arguments : [];
      if (literalOf(option)) advised.set(labelOf(literalOf(option), literalOf(value)), file);
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, readFileSync(new URL(file, root), 'utf8'), ts.ScriptTarget.Latest));
  }
  return advised;
}

test('every option that the source advises is followed in some scenario', async () => {
  const outcomes = await Promise.all(SCENARIOS.map((scenario) => playOnce(scenario).catch(() => [])));
  const followed = new Set(outcomes.flat());
  const missing = [...advisedInSource()].filter(([label]) => !followed.has(label));
  const unexcused = missing.filter(([label]) => !(label in OUT_OF_REACH));
  expect(
    unexcused.map(([label, file]) => `${label} (${file})`),
    'Add a line to scenarios.ts for each',
  ).toEqual([]);
  expect(missing.map(([label]) => label).sort()).toEqual(Object.keys(OUT_OF_REACH).sort());
});
