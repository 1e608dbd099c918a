// Dotted paths into nested values, and what `output.omit` does with them.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { arrow } from '../../src/formats/arrow/index.ts';
import { parquet } from '../../src/formats/parquet/index.ts';
import { createLookup } from '../../src/index.ts';
import { collector, failureOf, runText } from '../harness.ts';
import { fixture, read } from './harness.ts';

const use = [arrow(), parquet()];
const lines = (...objects) => ({ data: objects.map((object) => `${object}\n`).join(''), format: 'jsonl' });
const on = (input) => ({ on: [{ input, reference: 'sku' }] });

describe.each(['parquet', 'arrow'])('a struct in %s', (format) => {
  const users = { data: fixture(`structs.${format}`), format };
  const byId = { reference: 'sku,bin\n1,north\n2,south\n', ...on('user.id') };
  const run = async (lookup, output) => (await runText(users, lookup, { use, output })).match;

  test('gives a field as a key, and is written as it was', async () => {
    expect((await run(byId, { format: 'jsonl' })).trim().split('\n')).toEqual([
      '{"user":{"id":1,"a.b":10,"a":{"b":20},"tags":["x"]},"bin":"north"}',
      '{"user":null,"bin":null}',
      '{"user":{"id":2,"a.b":11,"a":null,"tags":[]},"bin":"south"}',
    ]);
  });

  test('gets no column beside it in its own format, unless that is chosen', async () => {
    async function namesOf(choice) {
      const { stream: match, bytes } = collector();
      await run(byId, { match, format, ...choice });
      return (await read(use.find((plugin) => plugin.format.name === format).format, bytes())).names;
    }
    expect(await namesOf({})).toEqual(['user', 'bin']);
    expect(await namesOf({ columns: ['user.id', 'bin'] })).toEqual(['user.id', 'bin']);
  });

  test('gives fields to add, of which one with the very name comes first', async () => {
    const add = ['user.a.b', 'user.a', 'user.tags'];
    const lookup = { reference: users, on: [{ input: 'n', reference: 'user.id' }], add };
    expect((await runText('n\n1\n2\n', lookup, { use, output: { format: 'jsonl' } })).match).toBe(
      '{"n":"1","user.a.b":10,"user.a":{"b":20},"user.tags":["x"]}\n{"n":"2","user.a.b":11,"user.a":null,"user.tags":[]}\n',
    );
  });

  test('stops a path at a list', async () => {
    expect(await failureOf(run(on('user.tags.0')))).toMatchObject({ code: 'type_mismatch', column: 'user.tags.0' });
  });

  test('cannot lose or change one field', async () => {
    await expect(run(byId, { omit: ['user.id'] })).rejects.toThrow('Omit "user" as a whole');
    expect(await run(byId, { omit: ['user'], format: 'jsonl' })).toBe(
      '{"bin":"north"}\n{"bin":null}\n{"bin":"south"}\n',
    );
    const replacing = { ...byId, add: [{ column: 'bin', replace: 'user.id' }] };
    await expect(run(replacing, { format })).rejects.toThrow('a field of a struct');
  });
});

describe('a path that meets an array', () => {
  const objects = [{ order: { items: { sku: 'K1' } } }, { order: { items: [{ sku: 'K2' }] } }];
  const inputs = { 'JSON Lines': lines(...objects.map((each) => JSON.stringify(each))), objects: { data: objects } };

  describe.each(Object.entries(inputs))('in %s', (_, input) => {
    test.each(['order.items.sku', 'order.items.0.sku'])('stops the run: %s', async (path) => {
      const error = await failureOf(runText(input, on(path)));
      expect(error).toMatchObject({ code: 'type_mismatch', line: 2, column: path });
      expect(error.message).toContain('"order.items", which is an array');
    });

    test('stops the load of a reference', async () => {
      const options = { reference: input, on: [{ input: 'sku', reference: 'order.items.sku' }] };
      await expect(createLookup(options)).rejects.toMatchObject({ code: 'type_mismatch', line: 2 });
    });
  });

  test('stops `get`', async () => {
    const lookup = await createLookup({ reference: { data: 'sku\nK1\n' }, ...on('items.sku') });
    await expect(async () => lookup.get({ items: [{ sku: 'K1' }] })).rejects.toThrow('is an array');
  });

  test('does no harm if the array is empty, or a member has the very name', async () => {
    const { match } = await runText(lines('{"a":[]}', '{"a":[1],"a.b":"K1"}'), on('a.b'));
    expect(match).toBe('{"a":[],"bin":null}\n{"a":[1],"a.b":"K1","bin":"north"}\n');
  });
});

describe('an omitted member', () => {
  const user = lines('{"user":{"sku":"K1","age":3},"n":1}');
  const omitting = async (input, lookup, omit, format) =>
    (await runText(input, lookup, { output: { omit, format } })).match;

  test('is gone however often and however it is spelt', async () => {
    const input = lines('{"ssn":1,"sku":"K1","ssn":2}', '{"SSN":3," ssn":4,"sku":"K2","\\u0073sn":5}');
    expect(await omitting(input, {}, ['ssn'])).toBe('{"sku":"K1","bin":"north"}\n{"sku":"K2","bin":"south"}\n');
    expect(await omitting(input, {}, ['ssn'], 'csv')).toBe('sku,bin\nK1,north\nK2,south\n');
  });

  test('is taken out of the object that holds it', async () => {
    expect(await omitting(user, on('user.sku'), ['user.sku'])).toBe('{"user":{"age":3},"n":1,"bin":"north"}\n');
  });

  test.each([user, { data: [JSON.parse(user.data)] }])('never shows in another column', async (input) => {
    await expect(omitting(input, on('user.sku'), ['user.sku'], 'csv')).rejects.toThrow('would still hold that value');
    expect(await omitting(input, on('user.sku'), ['user'], 'csv')).toBe('n,bin\n1,north\n');
  });

  test('leaves the rest, with a member replaced beside it', async () => {
    const member = (names, value) => fc.tuple(fc.constantFrom(...names), value);
    const scalar = fc.constantFrom(1, 'x,"}', null, [{ x: 1 }]);
    const inner = fc.array(member(['x', 'X', 'sku', 'y'], scalar), { maxLength: 4 }).map(Object.fromEntries);
    const outer = fc.array(fc.oneof(member(['x', 'X', 'y', 'r'], scalar), member(['u'], inner)), { maxLength: 5 });
    const without = (object, names) =>
      Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));
    const lookup = { ...on('u.sku'), add: [{ column: 'bin', replace: 'r', default: 'new' }] };
    const objects = fc.sample(outer.map(Object.fromEntries), { seed: 3, numRuns: 300 });
    const texts = objects.map((object, at) => JSON.stringify(object, null, at % 2));
    const written = (await omitting(lines(...texts), lookup, ['x', 'u.sku'])).trim().split('\n');
    expect(written.map((line) => JSON.parse(line))).toEqual(
      objects.map((object) => ({
        ...without(object, ['x', 'X']),
        ...(object.u && { u: without(object.u, ['sku']) }),
        r: 'new',
      })),
    );
  });
});
