import { expect, test } from 'vitest';
import { option } from '../../src/base/advice.ts';
import { withFlagNames } from '../../src/cli/flags.ts';
import { OPTIONS } from '../../src/options/option.ts';

const ACCEPTED = [...OPTIONS.flatMap(({ long }) => long || []), '--paged'];

test.each([
  ['delimiter', '\t', '--input-delimiter tab'],
  ['quote', null, '--input-quote none'],
  ['compare', { ignoreCase: true, trim: 'both' }, '--compare ignoreCase+trim=both'],
  ['inputFormat', ['d M', 'M/d'], "--input-key-format 'd M' --input-key-format M/d"],
  ['add.type', 'decimal', '--add-type price=decimal'],
  ['aggregate', 'count', '--count NAME'],
  ['noMatch', 'error-output', '--error-output FILE'],
  ['paged', true, '--paged'],
  ['fallback', undefined, '`fallback`'],
])('the cure %s: %j is worded as %s', (name, value, words) => {
  expect(withFlagNames({ ...option(name, value), column: 'price' }, ACCEPTED).message).toBe(words);
});
