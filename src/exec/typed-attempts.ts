// Finds out whether keys that missed as text would match as numbers or as dates, and in which formats. Each side is
// surveyed as a range's column is, but values of other kinds are passed over, since a key column may hold anything.
import type { Setting } from '../base/advice.ts';
import type { Cell } from '../base/rows.ts';
import { encodeCell } from '../kernel/cells.ts';
import { newColumn } from '../kernel/columns.ts';
import { entryBatches } from '../kernel/entries.ts';
import type { SurveyHandle, TableHandle } from '../kernel/generated.ts';
import type { Scope } from '../kernel/scope.ts';
import { canonicalizer } from '../keys/key.ts';
import type { Normalizer } from '../keys/normalizer.ts';
import { isNumber, normalizerOfReading, type Reading, SINGLE_FORMATS } from '../keys/readings.ts';
import type { Reason } from '../keys/reasons.ts';
import { Survey } from '../keys/survey.ts';

/** A way to read the text parts of a key. */
export interface Attempt {
  input: Normalizer;
  reference: Normalizer;
  /** Whether it is worth trying on a cell. Parts where it is not, in every key, are compared loosely. */
  suits(cell: string): boolean;
  reason?: Reason;
  /** The options that say how the numbers or dates are written. */
  formats?: Setting[];
}

/** Every usual format starts so, which spares most keys the survey. */
const STARTS_LIKE_VALUE = /^\s*(?:[+−-]?[.,]?\d|\p{L}{3,9} \d)/u;
const LOOKS_LIKE_DATE = /\d[./ -]\w+[./ ,-]+\d|^\s*\p{L}/u;

/** The first reading that is left, and with a doubt also the last, which then reads it the other way. */
function likelyReadings(scope: Scope, readings: Reading[], look: (survey: SurveyHandle) => void): Reading[] {
  const survey = new Survey(scope, readings, { passesUnread: true });
  look(survey.handle);
  const { readings: left, doubt } = survey.findings;
  return doubt ? [left[0], left[left.length - 1]] : [left[0]];
}

function attemptOf(scope: Scope, input: Reading, reference: Reading): Attempt {
  const sides = { inputFormat: input.format, referenceFormat: reference.format };
  const formats = Object.entries(sides).flatMap(([option, value]) => (value ? [{ option, value }] : []));
  const read = canonicalizer(scope, normalizerOfReading(input));
  const ofDate = formats.length > 0 ? 'date_format' : 'time_of_day';
  return {
    input: normalizerOfReading(input),
    reference: normalizerOfReading(reference),
    suits: (cell) => !!read(cell),
    reason: isNumber(input) ? 'number_format' : ofDate,
    formats,
  };
}

/** `missed` are the cells of one part of the keys that missed, and `table` holds the reference. */
export function typedAttempts(scope: Scope, table: TableHandle, part: number, missed: Cell[]): Attempt[] {
  const { kernel } = scope;
  const values = missed.filter((cell): cell is string => STARTS_LIKE_VALUE.test(cell ?? ''));
  return SINGLE_FORMATS.flatMap((readings) => {
    const cells = values.filter((cell) => isNumber(readings[0]) || LOOKS_LIKE_DATE.test(cell));
    if (cells.length === 0) return [];
    const inputs = likelyReadings(scope, readings, (survey) => {
      for (const cell of cells) kernel.call.surveyCell(survey, kernel.send(encodeCell(cell)), 0);
    }).filter((input) => cells.some(canonicalizer(scope, normalizerOfReading(input))));
    if (inputs.length === 0) return [];
    const column = newColumn(scope, { kind: 'keyPart', index: part });
    const references = likelyReadings(scope, readings, (survey) => {
      for (const count of entryBatches(kernel, table)) kernel.call.surveyBatch(survey, column, count);
    });
    return inputs.flatMap((input) => references.map((reference) => attemptOf(scope, input, reference)));
  });
}
