// The ways in which a column of text may hold numbers, dates, times or addresses. Ranges, aggregates and hints all
// choose among these, by a survey of the column (survey.ts).
import type { Column, KeyType } from '../base/rows.ts';
import { type Normalizer, normalizerOf } from './normalizer.ts';

/** A type and its formats, as a job would state them. */
export interface Reading {
  type: KeyType;
  format?: string | string[];
  /** It wins a doubt about points that no value settles. */
  isPresumed?: boolean;
}

export const TEXT: Reading = { type: 'text' };
/** Some addresses are also numbers with grouping points, but a column of nothing else holds addresses. */
const ADDRESS: Reading = { type: 'ip', isPresumed: true };
export const POINT: Reading = { type: 'decimal', format: ['0,000.0', '0 000.0', "0'000.0"] };
export const COMMA: Reading = { type: 'decimal', format: ['0.000,0', '0 000,0'] };
/** In these, no day can be taken for a month. */
export const PLAIN_DATE: Reading = {
  type: 'timestamp',
  format: ['yyyy-M-d', 'yyyy/M/d', 'yyyy.M.d', 'd.M.yyyy', 'd MMM yyyy', 'd-MMM-yyyy', 'd-MMM-yy', 'MMM d, yyyy'],
};
// A year of two digits is left out, since `25/01/31` could be three different days.
export const DAY_FIRST: Reading = { type: 'timestamp', format: ['d/M/yyyy', 'd-M-yyyy'] };
export const MONTH_FIRST: Reading = { type: 'timestamp', format: ['M/d/yyyy', 'M-d-yyyy'] };
export const MONTH: Reading = { type: 'date', format: ['yyyy-M', 'M/yyyy', 'MMM yyyy'] };
const TIME: Reading = { type: 'time' };

const NUMBER_READINGS = [POINT, COMMA];
const DATE_READINGS = [PLAIN_DATE, MONTH_FIRST, DAY_FIRST];
const ALL_READINGS: Reading[] = [ADDRESS, ...NUMBER_READINGS, ...DATE_READINGS, MONTH, TIME];

const either = (one: Reading, other: Reading): Reading => ({
  ...one,
  format: [one.format ?? [], other.format ?? []].flat(),
});
/** Both read every number, so no value settles another, and one that is in doubt stays so. */
export const EACH_ALONE = [either(POINT, COMMA), either(COMMA, POINT)];

const eachFormat = (readings: Reading[], type: KeyType): Reading[] =>
  readings.flatMap(({ format = [] }) => [format].flat().map((each) => ({ type, format: each })));

/** For advice, which names the simplest format that will do: numbers and then dates, each with one format at most. */
export const SINGLE_FORMATS: Reading[][] = [
  [{ type: 'decimal' }, { type: 'decimal', format: '0,0' }, ...eachFormat(NUMBER_READINGS, 'decimal')],
  [{ type: 'date' }, ...eachFormat(DATE_READINGS, 'date')],
];

/** How the values of a typed column arrive. Booleans and UUIDs sort as their text does. */
const READING_OF_TYPE: Partial<Record<NonNullable<Column['type']>, Reading>> = {
  integer: { type: 'decimal' },
  decimal: { type: 'decimal' },
  float: { type: 'decimal' },
  date: { type: 'date' },
  timestamp: { type: 'timestamp' },
};

export const isNumber = ({ type }: Reading): boolean => type === 'integer' || type === 'decimal';
export const isTyped = ({ type = 'text', mixes }: Column): boolean => type !== 'text' || mixes === 'numbers';
export const normalizerOfReading = ({ type, format }: Reading): Normalizer => normalizerOf(type, {}, format);

export const hasFormatOf = (one: Reading, other: Reading): boolean => String(one.format) === String(other.format);

/** Where programs wrote the values, and not people, a point is a decimal point unless some value shows otherwise. */
export function presumingPoint(readings: Reading[]): Reading[] {
  return readings.map((reading) => (hasFormatOf(reading, POINT) ? { ...reading, isPresumed: true } : reading));
}

/** What the values of these columns may be, if the job does not say. */
export function readingsOf(...columns: Column[]): Reading[] {
  if (!columns.some((column) => isTyped(column) || column.mixes)) return ALL_READINGS;
  const typed = columns.filter(isTyped).map(({ type = 'decimal' }) => READING_OF_TYPE[type] ?? TEXT);
  const agree = typed.length === columns.length && typed.every(({ type }) => type === typed[0].type);
  return agree ? [typed[0]] : [ADDRESS, ...EACH_ALONE, PLAIN_DATE, MONTH, TIME];
}

/** The format of a reading to state for a value: that with the value's marks, or for a mixture one of each kind. */
export function formatFor(reading: Reading, value: string): string | string[] | undefined {
  const formats = [reading.format ?? []].flat();
  if (EACH_ALONE.some((each) => hasFormatOf(each, reading))) return formats.filter((format) => !/[ ']/.test(format));
  return formats.find((format) => format[1] === /\D/.exec(value)?.[0]) ?? formats[0];
}

/** For a format that is given without a type. */
export function readingOfFormat(format: string | string[]): Reading {
  return { type: /^[0#]/.test([format].flat()[0]) ? 'decimal' : 'timestamp', format };
}

/** Whether dates in this format are whole months. */
export const isMonthly = (format: Reading['format']): boolean => /^[^dD0#]+$/.test(String(format ?? 0));
