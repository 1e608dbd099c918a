// Surveys the bounds of a range as they load, to learn its type where nobody states one, and whether its timestamps
// have offsets. Every row counts, kept or not, so all the levels of a cascade agree.

import { advice, option } from '../../base/advice.ts';
import { RowmatchError } from '../../base/errors.ts';
import { type Warning, warningOf } from '../../base/report.ts';
import type { PassingRows, RowTaker, RowWatcher } from '../../indexes/index.ts';
import { argumentsOf, cellsOf, type KeyLayout, type RangeLayout } from '../../indexes/layout.ts';
import { cureForNull } from '../../indexes/survey-values.ts';
import type { LevelPlan } from '../../job/plan.ts';
import { cellAt, newColumn } from '../../kernel/columns.ts';
import { type ColumnHandle, ROW } from '../../kernel/generated.ts';
import type { Scope } from '../../kernel/scope.ts';
import { concludeOrder, refuseMixedOffsets, type Subject, valueError } from '../../keys/conclude.ts';
import { canonicalizer } from '../../keys/key.ts';
import { isNumber, isTyped, type Reading, readingOfFormat, readingsOf, TEXT } from '../../keys/readings.ts';
import { type Findings, Survey } from '../../keys/survey.ts';

/** 1.0.0.0 is 16777216, and no IPv4 address has more than ten digits. */
const FEWEST_ADDRESS_DIGITS = 8;
const MOST_IPV4_DIGITS = 10;

export const OFFSET_CURES = advice`Compare the clock times of text as written with ${option('offsets', 'ignore')}, or
  take a time with no offset for UTC with ${option('offsets', 'utc')}. Parquet, Arrow and databases keep no clock time
  beside an instant.`;

function addressBitsOf(mostDigits: number): RangeLayout['addressBits'] {
  if (mostDigits < FEWEST_ADDRESS_DIGITS) return undefined;
  return mostDigits > MOST_IPV4_DIGITS ? 128 : 32;
}

/** The input's timestamps must have offsets if the bounds do, and none if they have none. */
function offsetsOf(findings: Findings, plan: LevelPlan, subject: Subject): RangeLayout['offsets'] {
  const { withOffset, withoutOffset } = findings;
  if (plan.range?.offsets) return undefined;
  // A cache file that mixes them was built before that was refused, and must still open.
  if (!plan.reference.cacheFile) refuseMixedOffsets(findings, subject, OFFSET_CURES);
  if (!withOffset === !withoutOffset) return undefined;
  return withOffset ? 'required' : 'refused';
}

/**
 * A cache file from before dates were inferred holds them as text, and does not say whether text was asked for. It must
 * still open. Numbers in it were asked for as text, since they were inferred even then.
 */
function concludeStored(findings: Findings, subject: Subject): { reading: Reading; warnings: Warning[] } {
  const asText = (cause: string): ReturnType<typeof concludeStored> => {
    const message = advice`${cause} The cache file compares its range as text, where 10 comes before 9. Build it again,
      or if text is meant, set ${option('type', 'text')}.`;
    return { reading: TEXT, warnings: [warningOf('text_range', subject.origin, message)] };
  };
  try {
    const reading = concludeOrder(findings, subject);
    const wasInferable = reading.type === 'ip' || isNumber(reading);
    return wasInferable ? asText('The bounds are numbers.') : { reading, warnings: [] };
  } catch (error) {
    if (error instanceof RowmatchError) return asText('The bounds look like numbers or dates.');
    throw error;
  }
}

function inferType(findings: Findings, plan: LevelPlan, subject: Subject): ReturnType<typeof concludeStored> {
  if (plan.reference.cacheFile) return concludeStored(findings, subject);
  const { unread } = findings;
  if (plan.range?.referenceFormat && unread)
    throw valueError(subject, unread, advice`does not have the range's ${option('referenceFormat')}.`, 'invalid_key');
  return { reading: concludeOrder(findings, subject), warnings: [] };
}

/** What the range may yet turn out to be. */
function possibleReadings({ readings, typed, withTime }: Findings): Reading[] {
  const timestamps = withTime ? [] : readings.filter(({ type }) => type === 'timestamp');
  return [...(typed ? [] : [TEXT]), ...readings, ...timestamps.map((each): Reading => ({ ...each, type: 'date' }))];
}

function candidatesOf(bounds: KeyLayout[]): Reading[] {
  const columns = bounds.map(({ column }) => column);
  const format = bounds[0].plan.referenceFormat;
  return format && !columns.every(isTyped) ? [readingOfFormat(format)] : readingsOf(...columns);
}

/** A shift from 22:00 to 06:00 would match nothing, so the function that this makes refuses a batch with one. */
function midnightChecker(scope: Scope, [from, to]: ColumnHandle[], subject: () => Subject): (rowCount: number) => void {
  const { kernel } = scope;
  const timeOf = canonicalizer(scope, { type: 'time' });
  return (rowCount) => {
    for (let at = 0; to && at < rowCount; at++) {
      const row = kernel.call.rowAt(at);
      const value = cellAt(kernel, to, row) ?? '';
      const [start, end] = [timeOf(cellAt(kernel, from, row)), timeOf(value)];
      if (!start || !end || start <= end) continue;
      const problem = advice`is before the start of its range. Write a range that passes midnight as two rows: one
        that ends at 24:00, and one that starts at 00:00.`;
      throw valueError(subject(), { value, line: kernel.read(ROW, row, 'line') }, problem, 'invalid_file');
    }
  };
}

/** Gives nothing where there is nothing to learn. */
export function surveyBounds(scope: Scope, builder: RowTaker, rows: PassingRows): RowWatcher | undefined {
  const { plan, layout } = builder;
  const { range, origin } = layout;
  if (!range) return undefined;
  const { type, referenceNormalizer } = range.from;
  const isInferred = range.typedBy === 'bounds';
  if (!isInferred && type !== 'timestamp' && type !== 'time' && (range.typedBy === 'job' || !isNumber({ type })))
    return undefined;

  const bounds = argumentsOf(layout);
  const columns = bounds.map((bound) => newColumn(scope, cellsOf(bound, rows.sourceOf)));
  let column = range.from.column.name;
  const subject: Subject = {
    origin,
    column,
    typeOption: 'type',
    formatOption: 'referenceFormat',
    cureForNull: cureForNull(plan),
  };
  const survey = new Survey(scope, isInferred ? candidatesOf(bounds) : [{ type }], {
    normalizers: isInferred ? undefined : [referenceNormalizer],
    passesInfinity: true,
    place: () => ({ column, file: origin.file ? undefined : rows.origin?.file }),
  });

  const checkMidnight = midnightChecker(scope, columns, () => ({ ...subject, column, origin: rows.origin ?? origin }));

  return {
    add(rowCount) {
      for (const [at, handle] of columns.entries()) {
        column = bounds[at].column.name;
        scope.kernel.call.surveyBatch(survey.handle, handle, rowCount);
      }
      if (survey.findings.readings[0]?.type === 'time') checkMidnight(rowCount);
      builder.possibleRanges = () => (isInferred ? possibleReadings(survey.findings) : [{ type }]);
    },
    end() {
      const { findings } = survey;
      const { reading, warnings } = isInferred
        ? inferType(findings, plan, subject)
        : { reading: { type }, warnings: [] };
      const offsets = reading.type === 'timestamp' ? offsetsOf(findings, plan, subject) : undefined;
      const addressBits = isNumber(reading) ? addressBitsOf(survey.mostDigits) : undefined;
      builder.learnt = { ...builder.learnt, rangeReading: { ...reading, offsets, addressBits }, warnings };
    },
  };
}
