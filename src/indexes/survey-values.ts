// Learns how the values of a sum, a least or a greatest are written, from their whole column as it loads.

import { advice, option, type Wording } from '../base/advice.ts';
import type { Origin, RowmatchError } from '../base/errors.ts';
import type { LevelPlan } from '../job/plan.ts';
import { newColumn } from '../kernel/columns.ts';
import type { Scope } from '../kernel/scope.ts';
import {
  concludeNumbers,
  concludeOrder,
  cureForUnread,
  nonNumberError,
  refuseMixedOffsets,
  type Subject,
  valueError,
} from '../keys/conclude.ts';
import type { Reading } from '../keys/readings.ts';
import { type Example, type Findings, Survey } from '../keys/survey.ts';
import type { PassingRows, RowTaker, RowWatcher } from './index.ts';
import { cellsOf, type ValueLayout } from './layout.ts';

/** An added column whose values have to be read, and the level that adds it. */
export interface Aggregated {
  value: Pick<ValueLayout, 'options' | 'column' | 'readings'>;
  plan: LevelPlan;
  origin: Origin;
}

/** Gives nothing where `nullText` will do. */
export function cureForNull({ reference }: LevelPlan): Wording | undefined {
  if (reference.cacheFile) return 'build the file again with that as its null text';
  return reference.database || reference.sql ? 'make it NULL in the query' : undefined;
}

function subjectOf({ value: { options, column }, plan, origin }: Aggregated): Subject {
  return {
    origin,
    column: options.column ?? column.name,
    typeOption: 'add.type',
    formatOption: 'add.referenceFormat',
    cureForNull: cureForNull(plan),
  };
}

/** For a value that the column's one reading does not take. */
export function unreadValueError(example: Example, aggregated: Aggregated): RowmatchError {
  const { options, readings = [] } = aggregated.value;
  const subject = subjectOf(aggregated);
  if (options.aggregate === 'sum') return nonNumberError(example, subject);
  const problem = advice`does not read as ${readings[0].type}. ${cureForUnread(example, subject)}`;
  return valueError(subject, example, problem, 'invalid_file');
}

export function concludeValues(findings: Findings, aggregated: Aggregated): Reading {
  const { options, readings = [] } = aggregated.value;
  const subject = subjectOf(aggregated);
  if (options.aggregate === 'sum') return concludeNumbers(findings, subject);
  if (readings.length === 1 && findings.unread) throw unreadValueError(findings.unread, aggregated);
  const reading = readings.length === 1 ? readings[0] : concludeOrder(findings, subject);
  const cure = advice`If a time with no offset is in UTC, set ${option('add.type', 'timestamp')}.`;
  if (reading.type === 'timestamp' && !options.type) refuseMixedOffsets(findings, subject, cure);
  return reading;
}

export function surveyValues(scope: Scope, builder: RowTaker, rows: PassingRows): RowWatcher {
  const { plan, layout } = builder;
  const { values, origin } = layout;
  const place = (): Pick<Example, 'file'> => ({ file: origin.file ? undefined : rows.origin?.file });
  const surveyed = values.flatMap((value, at) => {
    if (!value.readings || value.readings[0].type === 'text') return [];
    const column = newColumn(scope, cellsOf(value, rows.sourceOf));
    return [{ value, at, column, survey: new Survey(scope, value.readings, { place }) }];
  });
  return {
    add(rowCount) {
      for (const { survey, column } of surveyed) scope.kernel.call.surveyBatch(survey.handle, column, rowCount);
    },
    end() {
      const readings: Reading[] = [];
      for (const { value, at, survey } of surveyed) {
        readings[at] = concludeValues(survey.findings, { value, plan, origin });
      }
      builder.learnt = { ...builder.learnt, valueReadings: readings };
    },
  };
}
