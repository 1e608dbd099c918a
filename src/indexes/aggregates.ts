// Describes a level's aggregates to the kernel.
import { advice, option } from '../base/advice.ts';
import { errorAt, type Origin } from '../base/errors.ts';
import { quote } from '../base/wording.ts';
import { allKeysOf, computedColumnsOf } from '../job/keys.ts';
import { decodeText, encodeText } from '../kernel/cells.ts';
import { tableBytes } from '../kernel/entries.ts';
import {
  AGGREGATE,
  AGGREGATE_COUNT,
  AGGREGATE_FIRST,
  AGGREGATE_LAST,
  AGGREGATE_LIST,
  AGGREGATE_MAX,
  AGGREGATE_MIN,
  AGGREGATE_SUM,
  AGGREGATOR,
  type AggregateHandle,
  type AggregatorHandle,
  INDEX,
  TABLE,
} from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import { type FieldsOf, linkedList, type Scope } from '../kernel/scope.ts';
import { newNormalizer } from '../keys/key.ts';
import { normalizerOfReading, presumingPoint, type Reading, TEXT } from '../keys/readings.ts';
import { Survey } from '../keys/survey.ts';
import type { Level, Prober } from './index.ts';
import { type Aggregated, concludeValues, unreadValueError } from './survey-values.ts';

export { surveyValues } from './survey-values.ts';

const OPERATIONS = {
  count: AGGREGATE_COUNT,
  sum: AGGREGATE_SUM,
  min: AGGREGATE_MIN,
  max: AGGREGATE_MAX,
  list: AGGREGATE_LIST,
};
const DEFAULT_SEPARATOR = '; ';

/** The fields that tell the kernel how to read the values. `known` is what a survey of the whole column showed. */
function readingFields(scope: Scope, aggregated: Aggregated, known?: Reading): Partial<FieldsOf<typeof AGGREGATE>> {
  const { readings = [TEXT] } = aggregated.value;
  const reading = known ?? (readings.length === 1 ? readings[0] : undefined);
  if (reading) return { normalizer: reading.type === 'text' ? 0 : newNormalizer(scope, normalizerOfReading(reading)) };
  // A source that is asked for keys never shows its whole column, so the matches of each row must speak for themselves.
  const candidates = aggregated.plan.isLive ? presumingPoint(readings) : readings;
  const survey = new Survey(scope, candidates);
  function conclude(): number {
    const { findings } = survey;
    survey.reset();
    const chosen = concludeValues(findings, aggregated);
    return chosen.type === 'text' ? 0 : candidates.indexOf(findings.readings[0]) + 1;
  }
  return { survey: survey.handle, conclude: scope.register(conclude) };
}

export function newAggregator(scope: Scope, { plan, layout, loaded }: Level, input: Origin): AggregatorHandle {
  const computed = computedColumnsOf(plan.search).map(({ column }) => ({ column, options: {} }));
  const values: Aggregated['value'][] = [...layout.values, ...computed];
  const aggregates = linkedList<Aggregated['value'], AggregateHandle>(values, (value, next, at) => {
    const { aggregate, separator = DEFAULT_SEPARATOR, distinct } = value.options;
    const aggregated = { value, plan, origin: layout.origin };
    function fail(line: number, bytes: Uint8Array): never {
      if (bytes.length > 0) throw unreadValueError({ value: decodeText(bytes), line: line || undefined }, aggregated);
      const problem = advice`the list of ${quote(value.column.name)} would be longer than 16 MiB. Take
        ${option('aggregate', 'count')}, or a row for each match with ${option('duplicates', 'all')}.`;
      throw errorAt('limit_exceeded', { ...input, lookup: plan.name, line }, problem);
    }
    return scope.create(AGGREGATE, {
      ...readingFields(scope, aggregated, loaded.valueReadings?.[at]),
      kind: aggregate ? OPERATIONS[aggregate] : plan.takesLast ? AGGREGATE_LAST : AGGREGATE_FIRST,
      separator: scope.keep(encodeText(separator)),
      isDistinct: distinct,
      fail: scope.register(fail),
      next,
    });
  });
  return scope.create(AGGREGATOR, { aggregates, table: scope.newTable() });
}

/** About the most bytes of one row's aggregates, given the `longest` values of one match. Only a list grows. */
export function longestAggregates(
  kernel: Kernel,
  { plan, layout }: Level,
  { handle, entries }: Prober,
  longest: number,
): number {
  if (!layout.values.some(({ options }) => options.aggregate === 'list')) return longest;
  if (kernel.read(INDEX, handle, 'matchesOverlap') || allKeysOf(plan).some(({ split }) => split))
    return tableBytes(kernel, entries);
  const repeats = kernel.read(INDEX, handle, 'repeats');
  const mostMatches = repeats ? kernel.read(TABLE, repeats, 'longestValues') / 4 : 1;
  return Math.min(longest * mostMatches, tableBytes(kernel, entries));
}
