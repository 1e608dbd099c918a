// Texts that are values of each key type, or nearly.
import fc from 'fast-check';
import { oneOf, textOf } from './arbitraries.ts';

const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const optional = (...texts) => oneOf('', '', ...texts);
const LONG = '12345678901234567890123456789012345678';

function number(format = '0.0') {
  const [point, group] = [format.at(-2), format.length > 3 ? format[1] : ''];
  const whole = oneOf(
    '0',
    '7',
    '007',
    '10',
    '9',
    '1000',
    `1${group}000`,
    `1${group}00${group}000`,
    '100000',
    LONG,
    `${LONG.slice(0, -1)}9`,
  );
  return joined(
    optional('-', '+', '−'),
    whole,
    optional(...['', '0', '5', '50', '05', LONG].map((digits) => point + digits)),
    optional('', '', '', 'e0', 'E+03', 'e-1', 'e2', 'E-120', 'e119'),
  );
}

const DAYS = [
  '2024-02-28',
  '2024-02-29',
  '2024-03-01',
  '2023-12-31',
  '2024-01-01',
  '1950-01-01',
  '2049-12-31',
  '2000-02-29',
];
const SPELLINGS = {
  iso: [([year, month, day]) => `${year}-${month}-${day}`, (parts) => parts.join('')],
  'M/d/yy': [([year, month, day]) => `${+month}/${+day}/${year.slice(2)}`],
  'dd.MM.yyyy': [([year, month, day]) => `${day}.${month}.${year}`],
};

function moment(format = 'iso', zones = ['Z', '+00:00', '+01:00', '-0100', '+23', '-00:30']) {
  const day = fc.tuple(oneOf(...DAYS), oneOf(...SPELLINGS[format])).map(([iso, spell]) => spell(iso.split('-')));
  const clock = oneOf(
    '00:00',
    '0:00:00',
    '12:00 AM',
    '12:00 PM',
    '12:00',
    '23:00',
    '11:00:00 PM',
    '01:00',
    '23:30',
    '00:00:00.000',
    '00:00:00.5',
    '00:00:00,50',
    '23:59:60',
  );
  return fc.oneof(day, joined(day, oneOf('T', ' '), clock, optional(...zones)));
}

const UUID = '0f8fad5b-d9cb-469f-a165-70867728950e';
export const TYPES = {
  integer: { formats: [undefined, '0,000.0'], value: number },
  decimal: { formats: [undefined, '0,0', '0.000,0', '0,000.0', '0 000,0'], value: number },
  boolean: { formats: [undefined], value: () => oneOf('true', 'TRUE', 'False', '1', '0') },
  date: { formats: [undefined, 'M/d/yy', 'dd.MM.yyyy'], value: moment },
  timestamp: { formats: [undefined, 'M/d/yy', 'dd.MM.yyyy'], value: moment },
  uuid: {
    formats: [undefined],
    value: () => oneOf(UUID, UUID.toUpperCase(), `{${UUID}}`, UUID.replaceAll('-', ''), UUID.replace('e', 'f')),
  },
};

/** A value, perhaps in spaces, and perhaps with a slip of the finger. */
export function typedText(type, format) {
  const value = TYPES[type].value(format);
  const slip = fc
    .tuple(value, fc.nat(40), fc.nat(1), textOf([...'0139.,- e{\u202f\u0010٧'], 1))
    .map(([text, at, cut, typed]) => text.slice(0, at % text.length) + typed + text.slice((at % text.length) + cut));
  return joined(optional(' ', '\u00a0'), fc.oneof(value, value, slip), optional(' ', '\t'));
}
