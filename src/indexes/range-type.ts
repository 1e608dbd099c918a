// A range that states no type. Its bounds are looked at as they load, to tell numbers and addresses from text and to warn of text that
// will not sort as its author meant. Every row counts, kept or not, so all the levels of a cascade agree.

import { type Advice, advice, option } from '../base/advice.ts';
import { nameOf, type Origin } from '../base/errors.ts';
import { type Warning, warningOf } from '../base/report.ts';
import type { KeyType } from '../base/rows.ts';
import { lineOfFile, quote } from '../base/wording.ts';
import { decodeCell } from '../kernel/cells.ts';
import { type CellSource, newColumn } from '../kernel/columns.ts';
import { type ColumnHandle, ROW, type RowHandle } from '../kernel/generated.ts';
import { lengthOf } from '../kernel/kernel.ts';
import type { Scope } from '../kernel/scope.ts';
import { DOES_NOT_PARSE, newNormalizer } from '../keys/key.ts';
import { normalizerOf } from '../keys/normalizer.ts';
import { argumentsOf, cellsOf, type Layout, withRangeType } from './layout.ts';

/** Once a range is known to be text, only this many of its first rows are searched for numbers and dates. */
const SAMPLE_ROWS = 1000;
const LONGEST_AMOUNT = 64;
const INFINITY = /^\s*[+-]?infinity\s*$/i;
/** Dates with the year first and times with the hour first, all padded and with no offset, do sort as text. */
const SORTS_AS_TEXT = /^\d{4}([-/.])(?:0\d|1[0-2])(?:\1\d\d(?:[T ]\d\d:[\d:.]+Z?)?)?$|^\d\d:\d\d(?::[\d.]+)?$/;
/** Digits among marks, perhaps with a unit or a currency; or a date with the name of a month. */
const NUMBER_OR_DATE =
  /^(?:\p{Lu}{3} |\p{Lu}?\p{Sc})?\P{L}*\d\P{L}*(?:\p{L}{1,3}\.?)?$|^\d{4}-\d\d?-\d\d?T|^(?:\d\d?\W+\p{L}{3,}|\p{L}{3,}\W+\d\d?)\W+\d\d/u;
const MONTH = /^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d\d/i;
/** In much of Europe, 11.604 is over eleven thousand. */
const MAY_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;

interface Bound {
  text: string;
  line: number;
  file?: string;
}

export interface BoundSurvey {
  /** Makes a function that looks at the batch now in the kernel. */
  begin(scope: Scope, sourceOf: (index: number) => CellSource, read?: Origin): (rowCount: number) => void;
  /** The types beside text that the rows so far leave open. */
  candidates(): KeyType[];
  /** For after the last row. */
  conclude(): { layout: Layout; warnings: Warning[]; sampleBound?: string };
}

function sortsWrongly(text: string): boolean {
  return text.length <= LONGEST_AMOUNT && !SORTS_AS_TEXT.test(text) && (NUMBER_OR_DATE.test(text) || MONTH.test(text));
}

const shown = (bound: Bound): string => `${quote(bound.text)} (line ${lineOfFile(bound)})`;

export function cureForTextRange({ range }: Layout, format: 'inputFormat' | 'referenceFormat'): Advice {
  const cure =
    range?.typedBy === 'cacheFile'
      ? advice`Build the file again with the range's ${option('type')}`
      : advice`State the range's ${option('type')}, with ${option(format)} if it needs one, and leave open bounds empty`;
  return advice`${cure}. If text is meant, set ${option('type', 'text')}.`;
}

function textWarning(layout: Layout, suspect: Bound, nonNumber: Bound | undefined): Warning {
  const { range, origin } = layout;
  const cause =
    range?.typedBy === 'bounds' && nonNumber
      ? `${shown(nonNumber)} is not a plain number`
      : `it holds bounds such as ${shown(suspect)} as text`;
  return warningOf(
    'text_range',
    origin,
    advice`The range of ${nameOf(origin)} is compared as text, where 10 comes before 9, because ${cause}. ${cureForTextRange(layout, 'referenceFormat')}`,
  );
}

function pointWarning({ origin }: Layout, bound: Bound): Warning {
  return warningOf(
    'ambiguous_number',
    origin,
    advice`The point in ${shown(bound)} of ${nameOf(origin)} is read as a decimal point. If that is right, set ${option('type', 'decimal')}; if it groups thousands, also set ${option('referenceFormat', '0.000,0')}.`,
  );
}

/** Gives nothing where the type is not in doubt. */
export function surveyBounds(layout: Layout): BoundSurvey | undefined {
  const { range } = layout;
  if (!range || range.typedBy === 'job' || range.from.type !== 'text') return undefined;
  let rows = 0;
  let nonNumber: Bound | undefined;
  /** A bound that is a number, or looks like a number or a date. */
  let suspect: Bound | undefined;
  let sampleBound: string | undefined;
  /** The first bound whose point may group thousands; false once some point cannot. */
  let grouped: Bound | false | undefined;
  let addresses = 0;
  let mayBeAddresses = range.typedBy === 'bounds';
  const mayBeDecimal = (): boolean => range.typedBy === 'bounds' && !nonNumber;
  const isSettled = (): boolean => !!nonNumber && !mayBeAddresses && (!!suspect || rows >= SAMPLE_ROWS);

  return {
    candidates: () => [...(mayBeDecimal() ? ['decimal' as const] : []), ...(mayBeAddresses ? ['ip' as const] : [])],
    begin(scope, sourceOf, read) {
      const { kernel } = scope;
      const decimal = newNormalizer(scope, normalizerOf('decimal'));
      const columns = argumentsOf(layout).map((bound) => newColumn(scope, cellsOf(bound, sourceOf)));
      const address = newNormalizer(scope, normalizerOf('ip'));
      function look(column: ColumnHandle, row: RowHandle): void {
        const cell = kernel.call.cellOf(column, row);
        const canonical = mayBeAddresses ? kernel.call.canonicalOf(address, cell) : DOES_NOT_PARSE;
        if (canonical === DOES_NOT_PARSE) mayBeAddresses = false;
        else if (lengthOf(canonical) > 0 && addresses++ > 0) return;
        const number = kernel.call.canonicalOf(decimal, cell);
        const isNumber = number !== DOES_NOT_PARSE;
        const looksAtPoints = grouped !== false && rows < SAMPLE_ROWS;
        if (isNumber && ((suspect && !looksAtPoints) || lengthOf(number) === 0)) return;
        const file = layout.origin.file ? undefined : read?.file;
        const bound = { text: decodeCell(kernel.view(cell)) ?? '', line: kernel.read(ROW, row, 'line'), file };
        if (INFINITY.test(bound.text)) return;
        const text = bound.text.trim();
        if (!isNumber) nonNumber ??= bound;
        else if (text.includes('.')) grouped = MAY_BE_THOUSANDS.test(text) && (grouped ?? bound);
        if (isNumber || sortsWrongly(text)) suspect ??= bound;
        else if (SORTS_AS_TEXT.test(text)) sampleBound ??= bound.text;
      }
      return (rowCount) => {
        for (let at = 0; at < rowCount && !isSettled(); at++, rows++) {
          for (const column of columns) look(column, kernel.call.rowAt(at));
        }
      };
    },
    conclude() {
      if (mayBeAddresses && addresses > 0) return { layout: withRangeType(layout, 'ip'), warnings: [] };
      if (!suspect) return { layout, warnings: [], sampleBound };
      if (mayBeDecimal())
        return { layout: withRangeType(layout, 'decimal'), warnings: grouped ? [pointWarning(layout, grouped)] : [] };
      return { layout, warnings: [textWarning(layout, suspect, nonNumber)] };
    },
  };
}
