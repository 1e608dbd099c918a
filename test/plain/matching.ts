// Derived keys, the ways to match and aggregates, on objects and with no index: each key meets every reference row.
import { isIP } from 'node:net';
import { fold, trimWhiteSpace } from './fold.ts';

/** What a step gives when it leaves nothing. */
const NOTHING = Symbol('nothing');
const KEPT = { digits: /\p{Nd}/gu, letters: /[\p{L}\p{M}]/gu, alphanumeric: /[\p{L}\p{M}\p{Nd}]/gu };

function afterStep(text, { after, before, first, last, keep, pattern }) {
  if (after) return text.includes(after) ? text.slice(text.lastIndexOf(after) + after.length) : '';
  if (before) return text.split(before)[0];
  if (first || last) return (first ? [...text].slice(0, first) : [...text].slice(-last)).join('');
  if (keep) return (text.match(KEPT[keep]) ?? []).join('');
  return new RegExp(pattern, 'u').exec(text)?.slice(0, 2).at(-1) ?? '';
}

function joinedCell(row, names) {
  const cells = [names].flat().map((name) => row[name]);
  return cells.every((cell) => cell === null) ? null : cells.filter(Boolean).join(' ');
}

const transformed = (cell, steps = []) =>
  steps.reduce((text, step) => (typeof text === 'string' ? afterStep(text, step) || NOTHING : text), cell);

/** As a 128-bit integer; undefined if the text is no address. */
export function addressOf(text) {
  if (!isIP(text) || text.includes('%')) return undefined;
  const [head, tail] = new URL(`http://[${isIP(text) === 4 ? '::ffff:' : ''}${text}]`).hostname
    .slice(1, -1)
    .split('::');
  const [left, right] = [head, tail].map((groups) => (groups ? groups.split(':') : []));
  const groups = [...left, ...Array(8 - left.length - right.length).fill('0'), ...right];
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
}

/** How well a reference key fits an input key, the more the better; undefined if it does not. */
const FITS = {
  equal: (input, key) => (input === key ? 0 : undefined),
  prefix: (input, key) => (key && input?.startsWith(key) ? key.length : undefined),
  suffix: (input, key) => (key && input?.endsWith(key) ? key.length : undefined),
  network(input, key) {
    if (input === null || key === null) return undefined;
    const [address, bits] = key.split('/');
    const free = BigInt(bits === undefined ? 0 : (isIP(address) === 4 ? 32 : 128) - bits);
    return addressOf(input) >> free === addressOf(address) >> free ? -free : undefined;
  },
};

function fitOfRange(value, row, { from, to, toExclusive }) {
  const [low, high] = [Number(row[from] ?? -Infinity), Number(row[to] ?? Infinity)];
  if (value === null || Number(value) < low || Number(value) > high || (toExclusive && Number(value) === high))
    return undefined;
  return from && to ? 0 : from ? low : -high;
}

function matchesOf(row, reference, { on, range, compare, nullKeys }) {
  const folded = (cell, { match }) => (typeof cell === 'string' && match !== 'network' ? fold(cell, compare) : cell);
  const [splitKey] = on.filter(({ split }) => split);
  const partsOf = (key) => (joinedCell(row, key.input) ?? '').split(key.split).map(trimWhiteSpace).filter(Boolean);
  const keyOf = (cell, key) => folded(transformed(cell, key.inputTransform), key);

  return (splitKey ? [...new Set(partsOf(splitKey).map((part) => keyOf(part, splitKey)))] : [undefined]).flatMap(
    (part) => {
      function fitOf(candidate) {
        const fits = on.map((key) => {
          const input = key === splitKey ? part : keyOf(joinedCell(row, key.input), key);
          const own = folded(transformed(joinedCell(candidate, key.reference), key.referenceTransform), key);
          if (input === NOTHING || own === NOTHING || (input === null && nullKeys === 'never')) return undefined;
          return FITS[key.match ?? 'equal'](input, own);
        });
        if (range) fits.push(fitOfRange(row[range.input], candidate, range));
        return fits.includes(undefined) ? undefined : fits.reduce((sum, fit) => sum + Number(fit), 0);
      }
      const best = Math.max(...reference.flatMap((candidate) => fitOf(candidate) ?? []));
      return reference.filter((candidate) => fitOf(candidate) === best);
    },
  );
}

const SCALE = 30;
const scaleOf = (number) => number.split('.')[1]?.length ?? 0;
const scaled = (number) => BigInt(number.replace('.', '') + '0'.repeat(SCALE - scaleOf(number)));

function sumOf(numbers) {
  const scale = Math.max(...numbers.map(scaleOf));
  const total = numbers.reduce((sum, number) => sum + scaled(number), 0n) / 10n ** BigInt(SCALE - scale);
  const digits = String(total < 0 ? -total : total).padStart(scale + 1, '0');
  return (total < 0 ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

function aggregateOf(matches, { column, aggregate, type, separator = '; ', distinct }) {
  if (aggregate === 'count') return matches.length;
  const values = matches.map((match) => match[column]).filter((value) => value !== null);
  if (values.length === 0) return null;
  if (aggregate === 'sum') return sumOf(values);
  if (aggregate === 'list') return (distinct ? [...new Set(values)] : values).join(separator);
  const rank = type === 'text' ? String : scaled;
  return values.reduce((best, value) =>
    (aggregate === 'min' ? rank(value) < rank(best) : rank(value) > rank(best)) ? value : best,
  );
}

/** The rows that `enrich` gives with `noMatch: "ignore"`. */
export function plainEnrich(rows, reference, lookup) {
  const { add, duplicates } = lookup;
  return rows.flatMap((row) => {
    const matches = matchesOf(row, reference, lookup);
    const chosen = duplicates === 'all' && matches.length > 0 ? matches : [matches.at(duplicates === 'last' ? -1 : 0)];
    const valueFor = (added, match) =>
      added.aggregate ? aggregateOf(matches, added) : (match?.[added.column] ?? null);
    return chosen.map((match) => ({
      ...row,
      ...Object.fromEntries(add.map((added) => [added.as, valueFor(added, match)])),
    }));
  });
}
