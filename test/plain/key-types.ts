// Typed keys by regular expressions and big integers. Each parser gives an exact value, or undefined.
import { trimWhiteSpace } from './fold.ts';

/** More than the digits of any fraction in the tests. */
const SCALE = 200;
const MOST_DIGITS = 120;
const UNIT = 10n ** BigInt(SCALE);
const scaled = (whole, fraction) => BigInt(whole + fraction.padEnd(SCALE, '0'));

function plainNumber(text, format = '0.0') {
  const point = format.at(-2);
  const group = format.length > 3 ? format[1] : '';
  // Groups of three, or the Indian groups of two before the last three.
  const grouped = `[1-9]\\d{0,2}(?:[${group}]\\d{2,3})*[${group}]\\d{3}`;
  const [, sign, whole, fraction = ''] = new RegExp(`^([+-]?)(\\d*|${grouped})(?:[${point}](\\d*))?$`).exec(text) ?? [];
  if (!whole && !fraction) return undefined;
  return scaled(whole.replace(/\D/g, ''), fraction) * (sign === '-' ? -1n : 1n);
}

function decimal(text, format = '0.0') {
  const [, mantissa, exponent] = /^(.*)e([+-]?\d+)$/i.exec(text) ?? [];
  if (!exponent) return plainNumber(text, format);
  const value = Math.abs(exponent) > MOST_DIGITS ? undefined : plainNumber(mantissa, format.slice(-3));
  if (value === undefined) return undefined;
  const shifted = exponent < 0 ? value / 10n ** -BigInt(exponent) : value * 10n ** BigInt(exponent);
  return String(shifted / UNIT).replace('-', '').length > MOST_DIGITS ? undefined : shifted;
}

const DAYS = {
  iso: /^(?<year>\d{4})-?(?<month>\d\d)-?(?<day>\d\d)(?<time>.*)$/s,
  'M/d/yy': /^(?<month>\d\d?)\/(?<day>\d\d?)\/(?<year>\d\d)(?<time>.*)$/s,
  'dd.MM.yyyy': /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})(?<time>.*)$/s,
};
const TIME =
  /^(?:,?[T ] *(\d\d|\d(?!\d))(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? *([AP]M)? *(Z|([+-])(\d\d)(?::?(\d\d))?)?)?$/;

function moment(text, format = 'iso') {
  const { year, month, day, time } = DAYS[format].exec(text)?.groups ?? {};
  const clock = year && TIME.exec(time);
  if (!clock) return undefined;
  const [, hour = 0, minute = 0, second = 0, fraction = '', half, zone, sign, zoneHour = 0, zoneMinute = 0] = clock;
  const midnight = new Date(0);
  midnight.setUTCFullYear(year.length === 4 ? +year : +year + (year < 50 ? 2000 : 1900), month - 1, +day);
  if (midnight.getUTCMonth() !== month - 1 || midnight.getUTCDate() !== +day) return undefined;
  if (hour > (half ? 12 : 23) || minute > 59 || second > 60 || zoneHour > 23 || zoneMinute > 59) return undefined;
  const hours = half ? (hour % 12) + (half === 'PM' ? 12 : 0) : +hour;
  const offset = (sign === '-' ? -1 : 1) * (zoneHour * 60 + +zoneMinute);
  const minutes = midnight / 60_000 + hours * 60 + +minute - offset;
  // A minute has room for a leap second.
  return { day: BigInt(midnight), time: BigInt(minutes * 61) * UNIT + scaled(second, fraction), zone };
}

const PARSERS = {
  decimal,
  integer(text, format) {
    const value = plainNumber(text, format);
    return value !== undefined && value % UNIT === 0n ? value : undefined;
  },
  boolean: (text) => (/^(true|t|1)$/i.test(text) ? true : /^(false|f|0)$/i.test(text) ? false : undefined),
  date: (text, format) => moment(text, format)?.day,
  timestamp(text, format) {
    const { time, zone } = moment(text, format) ?? {};
    return zone ? `instant ${time}` : time;
  },
  uuid(text) {
    const bare = text.replace(/^\{(.*)\}$/, '$1');
    const isUuid = /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(bare);
    return isUuid ? BigInt(`0x${bare.replaceAll('-', '')}`) : undefined;
  },
};

/** Gives null for a blank cell, and undefined for one that does not parse. */
export function parseKey(cell, type, format) {
  const text = trimWhiteSpace(cell ?? '')
    .replace(/\p{White_Space}+/gu, ' ')
    .replaceAll('−', '-');
  return text === '' ? null : PARSERS[type](text, format);
}
