import { generatedNames } from '../data/names.mjs';
import { orders } from '../data/orders.mjs';
import { race } from '../harness/race.mjs';
import { printTable, whole } from '../harness/table.mjs';
import { accented, rules, untidy } from './rules.mjs';

/** Where the CPU bounds the work, two workers must be this many times as fast as one. */
const GAIN = 1.5;

const misspelled = {
  name: 'misspelled',
  rows: 100_000,
  referenceRows: 100_000,
  tables({ rows, referenceRows }) {
    const { input, reference } = generatedNames(referenceRows, rows);
    return {
      input: { header: ['name'], rows, cells: (row) => [input[row]] },
      names: { header: ['name', 'id'], rows: referenceRows, cells: (row) => [reference[row], row] },
    };
  },
  lookups: [{ reference: 'names', on: [{ input: 'name', match: 'fuzzy' }], add: ['id'] }],
};

const comparing = { module: 'rowmatch-compare', options: { rules } };

const races = [
  { title: 'The standard workload', workload: orders() },
  { title: 'A million reference rows', workload: orders({ referenceRows: 1_000_000 }) },
  { title: 'ci_ai on accented keys', workload: accented, atLeast: GAIN },
  { title: 'JSON Lines', workload: orders(), format: 'jsonl', atLeast: GAIN },
  { title: 'A comparison of rules', workload: untidy, ...comparing, atLeast: GAIN },
  { title: 'Fuzzy matching', workload: misspelled, atLeast: GAIN },
];

/** Long enough that starting the workers counts for little. */
const longRaces = [
  { title: 'Long: the standard workload', workload: orders({ rows: 20_000_000 }) },
  { title: 'Long: ci_ai on accented keys', workload: { ...accented, rows: 10_000_000 } },
  { title: 'Long: JSON Lines', workload: orders({ rows: 6_000_000 }), format: 'jsonl' },
  { title: 'Long: a comparison of rules', workload: { ...untidy, rows: 10_000_000 }, ...comparing },
];

const contenderOf = ({ format, module = 'rowmatch', options }, name, workers) => ({
  name,
  module,
  format,
  options: { ...options, workers },
});

/**
 * With eight workers the calling thread reads, deals, merges and writes as it would on eight cores, and matches what the
 * others leave. However many cores there are, the job takes at least that thread's CPU time, and as long as a plain copy.
 */
function printProjection(outcomes) {
  const rows = outcomes.flatMap(({ title, results }) => {
    const [one, eight, copy] = ['one-worker', 'eight-workers', 'copy'].map((wanted) =>
      results.find(({ name }) => name === wanted),
    );
    if (!one?.ms || !eight?.threadMs) return [];
    const gain = one.ms / Math.max(eight.threadMs, copy?.ms ?? 0, one.ms / 8);
    return [[title, whole(one.ms), whole(eight.threadMs), gain.toFixed(1)]];
  });
  printTable('A projection to eight cores', [
    ['', 'one worker, ms', 'calling thread, ms', 'times as fast, at best'],
    ...rows,
  ]);
}

export default async function workers(settings) {
  const outcomes = [];
  for (const each of races) {
    const contenders = [
      contenderOf(each, 'two-workers', 2),
      { ...contenderOf(each, 'one-worker', 1), atLeast: each.atLeast },
      contenderOf(each, 'automatic', 'auto'),
    ];
    outcomes.push(await race({ ...each, contenders }, settings));
  }
  for (const each of longRaces) {
    const contenders = [
      contenderOf(each, 'two-workers', 2),
      contenderOf(each, 'one-worker', 1),
      contenderOf(each, 'eight-workers', 8),
      ...(each.module ? [] : [{ name: 'copy', module: 'file-copy', format: each.format, checked: false }]),
    ];
    outcomes.push(await race({ ...each, contenders }, settings));
  }
  printProjection(outcomes);
  return outcomes;
}
