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
export const DAY_FIRST: Reading = { type: 'timestamp', format: ['d/M/yyyy', 'd/M/yy', 'd-M-yyyy'] };
export const MONTH_FIRST: Reading = { type: 'timestamp', format: ['M/d/yyyy', 'M/d/yy', 'M-d-yyyy'] };
export const MONTH: Reading = { type: 'date', format: ['yyyy-M', 'M/yyyy', 'MMM yyyy'] };

const NUMBER_READINGS = [POINT, COMMA];
const DATE_READINGS = [PLAIN_DATE, MONTH_FIRST, DAY_FIRST];
const ALL_READINGS: Reading[] = [ADDRESS, ...NUMBER_READINGS, ...DATE_READINGS, MONTH, { type: 'time' }];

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
export const isTyped = ({ type = 'text' }: Column): boolean => type !== 'text';
export const normalizerOfReading = ({ type, format }: Reading): Normalizer => normalizerOf(type, {}, format);

export const hasFormatOf = (one: Reading, other: Reading): boolean => String(one.format) === String(other.format);

/** Where programs wrote the values, and not people, a point is a decimal point unless some value shows otherwise. */
export function presumingPoint(readings: Reading[]): Reading[] {
  return readings.map((reading) => (hasFormatOf(reading, POINT) ? { ...reading, isPresumed: true } : reading));
}

/** What the values of these columns may be, if the job does not say. */
export function readingsOf(...columns: Column[]): Reading[] {
  const typed = columns.filter(isTyped).map(({ type }) => (type && READING_OF_TYPE[type]) ?? TEXT);
  if (typed.length === 0) return ALL_READINGS;
  const agree = typed.length === columns.length && typed.every(({ type }) => type === typed[0].type);
  return agree ? [typed[0]] : presumingPoint(ALL_READINGS);
}

/** The one format of a reading that has the marks and the length of year that a value has. */
export function formatFor({ format = [] }: Reading, value: string): string | undefined {
  const formats = [format].flat();
  const layout = value.replace(/^\d+(\D)\d+\D(\d+).*/s, (_, mark, year) => mark + 'y'.repeat(year.length));
  return formats.find((each) => each.endsWith(layout)) ?? formats[0];
}
