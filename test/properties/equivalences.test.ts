// Two ways to the same answer.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildCacheFile, compareRules } from '../../src/index.ts';
import { collector, runText } from '../harness.ts';
import { readCsv, writeCsv } from '../plain/read-csv.ts';
import { cell, job, keyPool, oneOf, rarely, rule } from './arbitraries.ts';
import { expectPlainOutcome, forAll, plainOutcomeOf } from './harness.ts';
import { rangeJob } from './range-job.ts';

const tableOf = (names, row) =>
  fc
    .array(row, { maxLength: 25, size: 'max' })
    .map((rows) => writeCsv([['nth', ...names], ...rows.map((cells, at) => [`${at}`, ...cells])]));
const cellsOf = (data) => readCsv({ data }).rows.map(({ cells }) => cells);

test('a range equals a plain scan', () =>
  forAll(400, rangeJob, ({ input, lookup }) => expectPlainOutcome(input, lookup, { onBadRow: 'error-output' })));

test('a chain equals its lookups run one after another', () => {
  const chain = keyPool.chain((pool) => {
    const key = oneOf(...pool);
    const link = fc.record({
      data: tableOf(['k', 'v'], fc.tuple(key, key)),
      reads: fc.nat(),
      replaces: rarely(fc.nat()),
      fill: rarely(key),
      maxLength: rarely(oneOf(1, 2)),
      compare: rule,
      noMatch: oneOf('ignore', 'ignore', 'drop'),
    });
    return fc.tuple(tableOf(['k'], fc.tuple(key)), fc.array(link, { minLength: 2, maxLength: 5 }));
  });
  return forAll(150, chain, async ([input, links]) => {
    const names = ['k'];
    const lookups = links.map(({ data, reads, replaces, fill, maxLength, compare, noMatch }, at) => {
      const on = [{ input: names[reads % names.length], reference: 'k' }];
      const target = replaces === undefined ? { as: `v${at}` } : { replace: names[replaces % names.length] };
      if (target.as) names.push(target.as);
      const limit = maxLength === undefined ? {} : { maxLength, onTruncate: 'ignore' };
      return {
        reference: { data },
        on,
        add: [{ column: 'v', default: fill || undefined, ...target, ...limit }],
        compare,
        noMatch,
      };
    });
    let stepwise = input;
    for (const lookup of lookups) stepwise = (await runText(stepwise, lookup)).match;
    expect((await runText(input, lookups)).match).toBe(stepwise);
  });
});

test('compareRules agrees with separate runs', () => {
  const files = keyPool.chain((pool) => fc.tuple(...Array(2).fill(tableOf(['sku'], fc.tuple(oneOf(...pool))))));
  const someRules = fc.shuffledSubarray(['strict', 'ci', 'ci_ai', 'loose', { ignoreLeadingZeros: true }], {
    minLength: 1,
  });
  return forAll(150, fc.tuple(files, someRules), async ([[input, data], rules]) => {
    const lookup = { reference: { data }, on: ['sku'] };
    const comparison = await compareRules({ data: input }, lookup, { rules });
    const runs = [];
    for (const compare of rules) runs.push(await runText(input, { ...lookup, compare }));
    expect(comparison.rules).toMatchObject(
      runs.map(
        ({
          report: {
            lookups: [{ compare, matched, unmatched, duplicateKeys }],
          },
        }) => ({ rule: compare, matched, unmatched, duplicateKeys }),
      ),
    );

    const outputs = runs.map(({ match }) => cellsOf(match));
    const winners = outputs.map((rows) => rows.map((cells) => cells[2]));
    expect(comparison.rules.map(({ changed }) => changed)).toEqual(
      winners.map((rows) => rows.filter((nth, at) => nth && winners[0][at] && nth !== winners[0][at]).length),
    );
    const [differing, unmatched] = [new Map(), new Map()];
    for (const [at, [, key]] of cellsOf(input).entries()) {
      const found = new Set(outputs.map((rows) => rows[at][2]));
      const counts = found.size > 1 ? differing : found.has(null) && unmatched;
      if (counts) counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    const countsOf = (findings) => new Map(findings.map(({ key: [key], rows }) => [key, rows]));
    expect(countsOf(comparison.differences)).toEqual(differing);
    expect(countsOf(comparison.unmatched)).toEqual(unmatched);
    expect(comparison.differences.filter(({ reasons }) => reasons.length === 0)).toEqual([]);
  });
});

test('a cache file answers as the reference that it was built from', () =>
  forAll(200, fc.oneof(job(30), rangeJob), async ({ input, lookup }) => {
    const options = { onBadRow: 'error-output' };
    const { match, noMatch } = plainOutcomeOf(input, lookup, options);
    if (match === undefined) return;
    const file = collector();
    const add = lookup.add?.map(({ column }) => column);
    await buildCacheFile({ ...lookup, add }, file.stream);
    const fromFile = { ...lookup, reference: { cacheFile: { data: file.bytes() } } };
    expect(await runText(input, fromFile, options)).toMatchObject({ match, noMatch });
  }));

test('what one run writes, the next reads as the same cells', () =>
  forAll(300, fc.tuple(job(20), rarely(oneOf(',', ';', '\t')), cell), async ([{ input, lookup }, delimiter, fill]) => {
    const [on, add] = [[{ input: 'k' }], [{ column: 'v', default: fill }]];
    const file = { ...input, quote: undefined };
    const simple = { reference: lookup.reference, on, add, noMatch: 'ignore' };
    if (!plainOutcomeOf(file, simple).match) return;
    const { match } = await runText(file, simple, { output: { delimiter } });
    const written = readCsv({ data: match, delimiter: delimiter ?? file.delimiter });
    const filled = (rows) => rows.filter((texts) => texts.some((text) => text.trim()));
    expect(written.rows.some(({ hasSurplus, fault }) => hasSurplus || fault)).toBe(false);
    expect(filled(written.rows.map(({ texts }) => texts.slice(0, -1)))).toEqual(
      filled(readCsv(file).rows.map(({ texts }) => texts)),
    );
  }));
