// What people type and commandOf never writes: values that name no key, and flags that imply others.
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addFlags } from '../../src/cli/flags.ts';
import { lookupFrom } from '../../src/options/to-job.ts';

function lookupOf(line) {
  const command = addFlags(new Command(), ['Keys', 'With --match fuzzy', 'Columns', 'Outputs', 'Cache']);
  return lookupFrom('b.csv', command.parse(line.split(' '), { from: 'user' }).opts(), () => false);
}

const key = (name, more) => ({ input: name, reference: name, ...more });
const RANGE = { input: 'day', from: 'a', to: 'b' };

test.each([
  ['--on x,y --type date', { on: [key('x', { type: 'date' }), key('y', { type: 'date' })] }],
  ['--on x --range day=a..b --type date', { on: [key('x')], range: { ...RANGE, type: 'date' } }],
  ['--on x --range day=a..b --input-join y', { on: [key('x', { input: ['x', 'y'] })], range: RANGE }],
  ['--on x --to-exclusive', { on: [key('x')] }],
  ['--on x --compare trim=both --compare x=ci', { on: [key('x', { compare: 'ci' })], compare: { trim: 'both' } }],
  ['--on x --min-similarity 0.2,x=0.8', { on: [key('x', { minSimilarity: 0.8 })], fuzzy: { minSimilarity: 0.2 } }],
  ['--on x --input-transform after:= --split =', { on: [key('x', { inputTransform: { after: '=' }, split: '=' })] }],
  [
    '--on x --add n --max-length n=2 --error-output e.csv',
    { on: [key('x')], add: [{ column: 'n', maxLength: 2, onTruncate: 'error-output' }], noMatch: 'error-output' },
  ],
])('%s', (line, lookup) => {
  expect(lookupOf(line)).toEqual({ reference: { file: 'b.csv' }, ...lookup });
});

test.each([
  ['--on x --split y=;', '--split names "y", which is not a key.'],
  ['--on x --add n --default m=0', '--default names "m", which no --add or --replace does.'],
  ['--on x --add n --max-length n=long', '--max-length takes a number, not "long".'],
])('%s is refused', (line, message) => {
  expect(() => lookupOf(line)).toThrow(message);
});
