import fc from 'fast-check';
import { expect } from 'vitest';
import { RowmatchError } from '../../src/index.ts';
import { runText } from '../harness.ts';
import { plainLookup } from '../plain/lookup.ts';
import { PlainError } from '../plain/read-csv.ts';

/** `npm run fuzz` tries many more cases, from a new seed. ROWMATCH_SEED repeats a run that failed. */
const isLong = import.meta.env.MODE === 'long';
const LONG_RUN_FACTOR = 20;
const seed = Number(process.env.ROWMATCH_SEED ?? (isLong ? Date.now() % 2 ** 31 : 1));

export async function forAll(cases, arbitrary, check) {
  const property = fc.asyncProperty(arbitrary, async (value) => void (await check(value)));
  const numRuns = isLong ? cases * LONG_RUN_FACTOR : cases;
  await fc.assert(property, { seed, numRuns, includeErrorInReport: true });
  if (isLong) process.stdout.write(`${numRuns} cases from seed ${seed}: ${expect.getState().currentTestName}\n`);
}

/** The same file as a stream, cut into chunks of these sizes in turn. */
export function inChunks(file, sizes) {
  if (!sizes) return file;
  const bytes = Buffer.from(file.data);
  let [at, nth] = [0, 0];
  function pull(controller) {
    if (at >= bytes.length) return controller.close();
    const start = at;
    at += sizes[nth++ % sizes.length];
    controller.enqueue(bytes.subarray(start, at));
  }
  return { ...file, data: new ReadableStream({ pull }) };
}

/** The last field of each error row, which follows a code and a column number, or the header's names for them. */
const DESCRIPTION = /(-10716\d{5}. ?\d+|ErrorColumn). ?(?:"(?:[^"]|"")*"(?=[\r\n])|[^\r\n]*)/g;

/** What a run gives, or how it fails, in the terms of the plain lookup. */
export async function outcomeOf(input, lookups, { chunks, ...options } = {}) {
  const chunked = [lookups].flat().map((lookup) => ({ ...lookup, reference: inChunks(lookup.reference, chunks) }));
  try {
    const { match, noMatch, error, report } = await runText(inChunks(input, chunks), chunked, options);
    const { rows, blankLines, outputs, rowsWritten } = report;
    const figures = report.lookups.map(({ matched, unmatched, referenceRows, duplicateKeys, rangeType }) => ({
      ...{ matched, unmatched, referenceRows, duplicateKeys, rangeType },
    }));
    const overlaps = report.warnings
      .filter(({ code }) => code === 'overlapping_ranges')
      .map(({ message }) => Number(/(\d+) ranges? of/.exec(message)[1]));
    return {
      match,
      noMatch,
      error: error.replace(DESCRIPTION, '$1'),
      report: { rows, blankLines, outputs, rowsWritten, lookups: figures, overlaps },
    };
  } catch (error) {
    if (!(error instanceof RowmatchError)) throw error;
    return { code: error.code, source: error.source, line: error.line };
  }
}

export function plainOutcomeOf(input, lookups, options) {
  try {
    return plainLookup(input, [lookups].flat(), options);
  } catch (error) {
    if (!(error instanceof PlainError)) throw error;
    return error.facts;
  }
}

export async function expectPlainOutcome(input, lookups, options) {
  const expected = plainOutcomeOf(input, lookups, options);
  expect(await outcomeOf(input, lookups, options)).toEqual(expected);
  return expected;
}
