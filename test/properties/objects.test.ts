import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { createLookup } from '../../src/index.ts';
import { maybe, oneOf } from './arbitraries.ts';
import { forAll } from './harness.ts';
import { spyOnKernels } from './kernel-spy.ts';

async function open(options) {
  const lookup = await createLookup(options);
  onTestFinished(() => lookup.close());
  return lookup;
}

const TAG = Symbol('tag');
const DAY = new Date(Date.UTC(2024, 1, 29));
const id = oneOf('a', 'b', 'é', '😀', '', 7, '7', true, DAY, null, 'k'.repeat(60));
const value = fc.oneof(
  oneOf(null, '', '?', '1', 'true', 1, -2.5, 1e-7, true, false, DAY, { deep: [1] }, 'Zoë', '😀', '\ufeffx', '\0'),
  // Around the longest value whose repeats are found, and the longest that is decoded by hand.
  fc.tuple(oneOf(15, 16, 30, 31, 32, 47, 48), oneOf('x', 'y', '\0')).map(([length, last]) => 'v'.repeat(length) + last),
);
const textOf = (given) => (given instanceof Date ? given.toJSON() : given === null ? null : String(given));
const asAdded = (given) =>
  given instanceof Date ? given.toJSON() : given && typeof given === 'object' ? JSON.stringify(given) : given;

const member = (get) => ({ get, enumerable: true });
const KINDS = {
  plain: (members) => members,
  reversed: (members) => Object.fromEntries(Object.entries(members).reverse()),
  frozen: Object.freeze,
  bare: (members) => Object.assign(Object.create(null), members),
  symbol: (members) => ({ ...members, [TAG]: 1 }),
  proto: (members) => ({ ['__proto__']: { polluted: true }, ...members }),
  getter: ({ id, ...rest }) => Object.defineProperties(rest, { id: member(() => id) }),
  inherited: ({ id, ...rest }) => Object.assign(Object.create({ id, shared: 1 }), rest),
  instance({ id, ...rest }) {
    class Order {
      get id() {
        return id;
      }
    }
    return Object.assign(new Order(), rest);
  },
};
const row = fc
  .tuple(
    oneOf(...Object.keys(KINDS)),
    fc.record({ id, at: fc.record({ id, note: value }), v: value, when: fc.constant(DAY) }, { requiredKeys: [] }),
  )
  .map(([kind, members]) => KINDS[kind]({ ...members }));
const job = fc.record({
  data: fc.array(fc.record({ id, v: value, w: value, n: oneOf(1, 2.5, null) }), { minLength: 1, maxLength: 12 }),
  input: oneOf('id', 'at.id'),
  replace: maybe(oneOf('when', 'at.note')),
  as: oneOf('x', '__proto__', 'toString'),
  duplicates: oneOf('first', 'last', 'all'),
  noMatch: oneOf('ignore', 'drop', 'no-match-output'),
});

function optionsOf({ data, input, replace, as, duplicates, noMatch }) {
  const add = ['v', 'n', { column: 'w', as }, { column: 'w', as: 'y' }, { column: 'n', as: 'z' }];
  if (replace) add.push({ column: 'w', replace });
  return { reference: { data }, on: [{ input, reference: 'id' }], add, duplicates, noMatch };
}

function plainMatches({ data, input, duplicates }, object) {
  const key = textOf((input === 'id' ? object.id : object.at?.id) ?? null);
  const found = data.filter((entry) => textOf(entry.id) === key);
  return duplicates === 'all' ? found : duplicates === 'last' ? found.slice(-1) : found.slice(0, 1);
}

function plainAdded({ as }, objects, entry) {
  const [v, w, n] = ['v', 'w', 'n'].map((name) => asAdded(entry?.[name] ?? null));
  return { [objects.some((object) => 'v' in object) ? 'v_ref' : 'v']: v, n, [as]: w, y: w, z: n };
}

function plainEnrich(given, objects) {
  const results = { match: [], noMatch: [] };
  for (const object of objects) {
    const matches = plainMatches(given, object);
    if (matches.length === 0 && given.noMatch === 'no-match-output') results.noMatch.push({ ...object });
    for (const entry of matches.length === 0 && given.noMatch === 'ignore' ? [undefined] : matches) {
      const copy = { ...object };
      const old = given.replace === 'when' ? copy.when : copy.at?.note;
      const changes = entry && asAdded(old ?? null) !== asAdded(entry.w);
      if (changes && given.replace === 'when') copy.when = asAdded(entry.w);
      if (changes && given.replace === 'at.note') copy.at = { ...copy.at, note: asAdded(entry.w) };
      results.match.push({ ...copy, ...plainAdded(given, objects, entry) });
    }
  }
  return results;
}

function plainGet(given, object) {
  const [entry] = plainMatches(given, object);
  const replaced = entry && given.replace && { [given.replace]: asAdded(entry.w) };
  return entry && { ...replaced, ...plainAdded(given, [object], entry) };
}

/** Shows what `toEqual` would overlook: the prototype, the order of the members, and symbols. */
const exactly = (object) =>
  object && [
    Object.getPrototypeOf(object) === Object.prototype,
    ...Reflect.ownKeys(object).map((name) => [name, Object.getOwnPropertyDescriptor(object, name)]),
  ];

test('enrich and get equal a plain lookup, on objects of every kind', () =>
  forAll(250, fc.tuple(job, fc.array(row, { maxLength: 25 })), async ([given, rows]) => {
    // A name that the job chooses must be free.
    const objects = rows.filter((object) => !Object.hasOwn(object, given.as));
    const lookup = await createLookup(optionsOf(given));
    const before = objects.map((object) => JSON.stringify(object));
    const { match, noMatch } = await lookup.enrich(objects);
    const expected = plainEnrich(given, objects);
    expect(match.map(exactly)).toEqual(expected.match.map(exactly));
    expect(noMatch.map(exactly)).toEqual(expected.noMatch.map(exactly));
    for (const object of objects) expect(exactly(await lookup.get(object))).toEqual(exactly(plainGet(given, object)));
    expect(objects.map((object) => JSON.stringify(object))).toEqual(before);
    await lookup.close();
  }));

test('values stay with their rows over many batches, when there are more of them than are remembered', async () => {
  const valuesOf = (n) => ({ a: `${n}`, b: n % 5 ? `é${n % 7}` : n, c: n % 3 ? null : '', d: n % 2 === 0 });
  const data = Array.from({ length: 20_000 }, (_, id) => ({ id, ...valuesOf(id) }));
  const objects = Array.from({ length: 45_000 }, (_, at) => ({ id: (at * 7919) % data.length }));
  const { match } = await (await open({ reference: { data }, on: ['id'] })).enrich(objects);
  expect(JSON.stringify(match)).toBe(JSON.stringify(objects.map(({ id }) => data[id])));
});

test('rows stay in order over more than a thousand batches', async () => {
  // A chain has small batches.
  const lookup = await open(Array.from({ length: 16 }, () => ({ reference: { data: 'k\nK1\n' }, on: ['k'], add: [] })));
  const { match } = await lookup.enrich(Array.from({ length: 140_000 }, (_, at) => ({ k: 'K1', at })));
  expect(match.length).toBe(140_000);
  expect(match.findIndex(({ at }, place) => at !== place)).toBe(-1);
});

test.each([[''], ['é'], ['漢'], ['😀'], [null], [7]])('one %j among many ASCII strings moves no value', async (odd) => {
  for (const place of [0, 2047, 2048, 2999]) {
    const data = Array.from({ length: 3000 }, (_, at) => ({ id: `k${at}`, v: at === place ? odd : `v${at}` }));
    if (odd) data[place].id += odd;
    const { match } = await (await open({ reference: { data }, on: ['id'] })).enrich(data.map(({ id }) => ({ id })));
    expect(match).toEqual(data);
  }
});

test('halves of a surrogate pair in neighbouring rows do not join', async () => {
  const data = ['\ud83d', '\ude00', 'end'].map((v, id) => ({ id, v }));
  const { match } = await (await open({ reference: { data }, on: ['id'] })).enrich(data.map(({ id }) => ({ id })));
  expect(match.map(({ v }) => v)).toEqual(['\ufffd', '\ufffd', 'end']);
});

const PAIRS = {
  reference: { data: ['1', '2', '3', '3'].map((n, at) => ({ a: n, b: n, v: `v${at + 1}` })) },
  on: ['a', 'b'],
  duplicates: 'all',
  noMatch: 'no-match-output',
};
const pair = (a, getB = () => a) => Object.defineProperties({ a }, { b: member(getB) });

test('a getter may call get, with keys of any number of shapes', async () => {
  const lookup = await open(PAIRS);
  const inner = [];
  const calling = (n) =>
    pair(n, () => {
      for (let shape = 0; shape < 20; shape++) inner.push(lookup.get({ ...pair('2'), [`m${shape}`]: 0 }));
      inner.push(lookup.get(pair('2')));
      return n;
    });
  expect(await lookup.get(calling('1'))).toEqual({ v: 'v1' });
  const { match, noMatch } = await lookup.enrich(['9', '3', '1', '8'].map(calling));
  expect(match.map(({ a, v }) => `${a} ${v}`)).toEqual(['3 v3', '3 v4', '1 v1']);
  expect(noMatch.map(({ b }) => b)).toEqual(['9', '8']);
  expect(new Set((await Promise.all(inner)).map(({ v }) => v))).toEqual(new Set(['v2']));
});

test('a call that fails leaves the lookup sound', async () => {
  const lookup = await open({ ...PAIRS, on: [{ input: 'a', type: 'integer' }, 'b'] });
  const throwing = pair('2', () => {
    throw new Error('no b');
  });
  const failures = [
    [throwing, 'no b'],
    [pair('x'), 'integer'],
    [pair(2 ** 60), 'too large'],
    [null, 'must be an object'],
    [Promise.resolve(pair('1')), 'and not Promise'],
    [new Map(Object.entries(pair('1'))), 'and not Map'],
    [new URLSearchParams('a=1&b=1'), 'and not URLSearchParams'],
  ];
  for (const [key, message] of failures) {
    await expect(lookup.get(key)).rejects.toThrow(message);
    await expect(lookup.enrich([pair('2'), key])).rejects.toThrow(message);
    expect(await lookup.get(pair('3'))).toEqual({ v: 'v3' });
    expect((await lookup.enrich([pair('1')])).match).toEqual([{ a: '1', b: '1', v: 'v1' }]);
  }
});

test('get keeps no memory for huge or wide keys', async () => {
  const kernels = spyOnKernels();
  const lookup = await open(PAIRS);
  const huge = 'x'.repeat(2 << 20);
  const wide = Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`member${at}`, at]));
  async function memoryAfter(shapes) {
    for (const shape of shapes) {
      expect(await lookup.get({ a: huge, b: '1', [shape]: 0 })).toBeUndefined();
      expect(await lookup.get({ ...wide, ...pair('1'), [shape]: 0 })).toEqual({ v: 'v1' });
    }
    return kernels[0].memory.buffer.byteLength;
  }
  const settled = await memoryAfter('cd');
  expect(await memoryAfter('efghij')).toBe(settled);
});

test('a long enrich lets a cancel through', async () => {
  const lookup = await open(PAIRS);
  const controller = new AbortController();
  let reads = 0;
  const slow = pair('1', () => {
    if (reads++ === 0) setTimeout(() => controller.abort());
    for (const end = performance.now() + 0.01; performance.now() < end; );
    return '1';
  });
  const objects = new Array(100_000).fill(slow);
  await expect(lookup.enrich(objects, { signal: controller.signal })).rejects.toMatchObject({ code: 'aborted' });
  expect(reads).toBeLessThan(objects.length);
});
