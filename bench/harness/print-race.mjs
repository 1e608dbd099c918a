import { printTable, whole } from './table.mjs';

export const megabytes = (bytes) => whole(bytes / 1e6);

export const verdict = (isMet) => (isMet ? 'met' : 'MISSED');

function targetOf({ atLeast, atMost }, ratio) {
  if (atLeast) return `at least ${+atLeast.toFixed(2)}: ${verdict(ratio >= atLeast)}`;
  return atMost ? `at most ${atMost}: ${verdict(ratio <= atMost)}` : '';
}

function printTimes(title, rows, baseline, results) {
  const baselineMs = results.find(({ name }) => name === baseline)?.ms;
  const cellsOf = (result) => {
    const ratio = result.ms / baselineMs;
    const against = baselineMs ? [ratio.toFixed(2), targetOf(result, ratio)] : ['', ''];
    return [result.name, whole(result.ms), whole((1000 * rows) / result.ms), megabytes(result.peakBytes), ...against];
  };
  printTable(title, [['', 'ms', 'rows/s', 'peak MB', `time / ${baseline}`, 'target'], ...results.map(cellsOf)]);
}

export function printRace({ title, rows, baseline, results, agree }) {
  const finished = results.filter(({ failure }) => !failure);
  printTimes(title, rows, baseline, finished);
  if (finished.some(({ startUpMs }) => startUpMs)) {
    const less = finished.map((result) => ({ ...result, ms: result.ms - (result.startUpMs ?? 0) }));
    printTimes(`  The same, less the start-up of ${baseline} (its job on tiny files)`, rows, baseline, less);
  }
  for (const { name, note, failure } of results) {
    if (note) console.log(`  ${name}: ${note}`);
    if (failure) console.log(`  ${name} FAILED: ${failure}`);
  }
  const checked = finished.filter(({ answer }) => answer);
  if (!agree) for (const { name, answer } of checked) console.log(`  RESULTS DIFFER: ${name} gave ${answer}`);
  else console.log(checked.length > 1 ? `  ${checked.length} results agree.` : '  No second result to check against.');
}
