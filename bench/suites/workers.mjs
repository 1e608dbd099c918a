import { generatedNames } from '../data/names.mjs';
import { orders } from '../data/orders.mjs';
import { race } from '../harness/race.mjs';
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

const races = [
  { title: 'The standard workload', workload: orders() },
  { title: 'A million reference rows', workload: orders({ referenceRows: 1_000_000 }) },
  { title: 'ci_ai on accented keys', workload: accented, atLeast: GAIN },
  { title: 'JSON Lines', workload: orders(), format: 'jsonl', atLeast: GAIN },
  { title: 'A comparison of rules', workload: untidy, module: 'rowmatch-compare', options: { rules }, atLeast: GAIN },
  { title: 'Fuzzy matching', workload: misspelled, atLeast: GAIN },
];

export default async function workers(settings) {
  const outcomes = [];
  for (const { title, workload, format, module = 'rowmatch', options, atLeast } of races) {
    const contender = (name, count) => ({ name, module, format, options: { ...options, workers: count } });
    const contenders = [
      contender('two-workers', 2),
      { ...contender('one-worker', 1), atLeast },
      contender('automatic', 'auto'),
    ];
    outcomes.push(await race({ title, workload, contenders }, settings));
  }
  return outcomes;
}
