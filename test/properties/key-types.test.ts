import fc from 'fast-check';
import { test } from 'vitest';
import { parseKey } from '../plain/key-types.ts';
import { writeCsv } from '../plain/read-csv.ts';
import { oneOf } from './arbitraries.ts';
import { expectPlainOutcome, forAll } from './harness.ts';
import { TYPES, typedText } from './typed-text.ts';

const fileOf = (keys) => ({ data: writeCsv([['nth', 'k'], ...keys.map((key, at) => [`${at}`, key])]) });

test.each(Object.keys(TYPES))('%s keys match, miss and are refused as by an exact parser', (type) => {
  const side = oneOf(...TYPES[type].formats).chain((format) =>
    fc.tuple(fc.constant(format), fc.array(typedText(type, format), { maxLength: 150, size: 'max' })),
  );
  return forAll(60, fc.tuple(side, side), ([[inputFormat, asked], [referenceFormat, known]]) => {
    const reference = fileOf(known.filter((key) => parseKey(key, type, referenceFormat) !== undefined));
    const lookup = { reference, on: [{ input: 'k', type, inputFormat, referenceFormat }], noMatch: 'ignore' };
    return expectPlainOutcome(fileOf(asked), lookup, { onBadRow: 'error-output' });
  });
});
