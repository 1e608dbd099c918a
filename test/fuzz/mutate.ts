import fc from 'fast-check';
import { expect } from 'vitest';
import { RowmatchError } from '../../src/index.ts';

/** Edits to bytes: each cuts some, and puts in one of `pieces` or a copy of a stretch from elsewhere. */
export function edits(pieces) {
  const insert = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...pieces).map((piece) => () => Buffer.from(piece, 'latin1')) },
    fc.nat(255).map((byte) => () => Buffer.of(byte)),
    fc.tuple(fc.nat(500), fc.nat(150)).map(
      ([from, length]) =>
        (bytes) =>
          bytes.subarray(from, from + length),
    ),
  );
  const edit = fc.tuple(fc.noBias(fc.nat()), fc.constantFrom(0, 0, 1, 1, 2, 9), insert);
  return fc.array(edit, { minLength: 1, maxLength: 8 }).map(
    (some) => (seed) =>
      some.reduce((bytes, [place, cut, inserted]) => {
        const at = place % (bytes.length + 1);
        return Buffer.concat([bytes.subarray(0, at), inserted(bytes), bytes.subarray(at + cut)]);
      }, Buffer.from(seed)),
  );
}

function pathsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

const memberAt = (value, path) => path.reduce((parent, key) => parent[key], value);

/** Edits to JSON: each sets a member, old or new, to one of `values` or to a copy of another member. */
export function jsonEdits(values, names) {
  const place = fc.noBias(fc.nat());
  const edit = fc.tuple(
    place,
    fc.option(fc.constantFrom(...names), { freq: 2 }),
    fc.option(place, { freq: 2 }),
    fc.noBias(fc.constantFrom(...values)),
  );
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((some) => (seed) => {
    const json = structuredClone(seed);
    for (const [to, name, from, value] of some) {
      const paths = pathsIn(json);
      const path = paths[to % paths.length];
      const member = structuredClone(from === null ? value : memberAt(json, paths[from % paths.length]));
      const parent = memberAt(json, path.slice(0, -1));
      parent[Array.isArray(parent) || !name ? path.at(-1) : name] = member;
    }
    return JSON.parse(JSON.stringify(json));
  });
}

/** Gives the error's code, or "done". An error must be ours, and must not be a fault of ours in a wrapper. */
export async function endOf(work) {
  const error = await work.then(
    () => undefined,
    (reason) => reason,
  );
  if (!error) return 'done';
  if (!(error instanceof RowmatchError)) throw error;
  expect(error.message).not.toMatch(/undefined|\[object |NaN|is not a function|is not iterable|out of bounds/);
  return error.code;
}
