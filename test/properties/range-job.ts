import fc from 'fast-check';
import { writeCsv } from '../plain/read-csv.ts';
import { disposition, oneOf, textOf } from './arbitraries.ts';
import { TYPES } from './typed-text.ts';

const rowsOf = (...cells) => fc.array(fc.tuple(...cells), { maxLength: 40, size: 'max' });
const fileOf = (names, rows) => ({ data: writeCsv([['nth', ...names], ...rows.map((row, at) => [`${at}`, ...row])]) });

/** Any decimal at all may be in doubt, as 1.200 is, so only these kinds also go without a type. */
const STATED_TYPES = { integer: ['integer', undefined], eighths: [undefined], text: ['text', undefined] };
const NEVER_IN_DOUBT = { emptyBound: 'open', offsets: 'utc' };

/** Bands that overlap, touch, run backwards and lie open, with a key or without, and with a type or without. */
export const rangeJob = oneOf('integer', 'decimal', 'eighths', 'date', 'timestamp', 'text').chain((type) => {
  const values = {
    integer: fc.integer({ min: -12, max: 12 }).map(String),
    eighths: fc.integer({ min: -7, max: 7 }).map((eighths) => String(eighths / 8)),
    text: textOf([...'aAbé \0'], 2),
    timestamp: TYPES.timestamp.value(undefined, []),
  };
  const value = fc.oneof({ weight: 6, arbitrary: values[type] ?? TYPES[type].value() }, fc.constant(''));
  const bound = fc.oneof({ weight: 12, arbitrary: value }, oneOf('infinity', '-infinity', ' +Infinity'));
  const stated = oneOf(...(STATED_TYPES[type] ?? [type]));
  const key = oneOf('a', 'a', 'A', 'b', '');
  return fc.record({
    input: rowsOf(key, fc.oneof({ weight: 9, arbitrary: value }, fc.constant('?'))).map((rows) =>
      fileOf(['k', 'at'], rows),
    ),
    lookup: fc.record({
      reference: rowsOf(key, bound, bound).map((rows) => fileOf(['k', 'from', 'to'], rows)),
      on: oneOf([], [{ input: 'k' }]),
      range: fc
        .tuple(stated, fc.boolean())
        .map(([type, toExclusive]) => ({ input: 'at', from: 'from', to: 'to', type, toExclusive, ...NEVER_IN_DOUBT })),
      compare: oneOf('strict', 'ci_ai'),
      duplicates: oneOf('first', 'first', 'first', 'last', 'all', 'all', 'fail'),
      noMatch: disposition.filter((choice) => choice !== 'fail'),
    }),
  });
});
