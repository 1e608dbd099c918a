import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { inflateWithZlib } from '../../src/adapters/node/plugins.ts';
import { gunzip } from '../../src/io/gzip.ts';
import { runText } from '../harness.ts';

const LONG = Array.from({ length: 40_000 }, (_, at) => `${at},${(at * 2654435761) % 2 ** 32}\n`).join('');

/** With an extra field, as bgzip writes, and a name. */
function withFields(text) {
  const member = gzipSync(text);
  member[3] = 4 | 8;
  return Buffer.concat([member.subarray(0, 10), Buffer.from('\x06\0BC\x02\0\0\0a.csv\0'), member.subarray(10)]);
}

describe.each([
  ['the core', undefined],
  ['Node', inflateWithZlib],
])('gzip in %s', (_, inflate) => {
  async function textOf(bytes, step = 1 << 16) {
    const reused = new Uint8Array(step);
    let at = 0;
    async function read() {
      const slice = bytes.subarray(at, at + step);
      at += step;
      reused.set(slice);
      return slice.length > 0 ? reused.subarray(0, slice.length) : undefined;
    }
    const plain = gunzip({ read, async close() {} }, inflate);
    const chunks = [];
    for (let chunk = await plain.read(); chunk; chunk = await plain.read()) chunks.push(chunk.slice());
    return Buffer.concat(chunks).toString();
  }
  const small = Buffer.concat([gzipSync('a\n'), gzipSync(''), withFields('b\n'), withFields('')]);

  test('reads every member, wherever a chunk ends', async () => {
    for (let step = 1; step <= small.length; step++) expect(await textOf(small, step)).toBe('a\nb\n');
    const large = Buffer.concat([gzipSync(LONG), small, gzipSync(LONG, { level: 0 })]);
    for (const step of [4099, 1 << 20]) expect((await textOf(large, step)) === `${LONG}a\nb\n${LONG}`).toBe(true);
  });

  test('fails on a file that is cut anywhere inside a member', async () => {
    const [first, second] = [gzipSync('a\n'), withFields('b\n')];
    const file = Buffer.concat([first, second]);
    for (let end = 1; end < file.length; end++)
      if (end !== first.length) await expect(textOf(file.subarray(0, end)), `at ${end}`).rejects.toThrow();
  });

  test('fails on a wrong checksum in any member, and on text after the last', async () => {
    const damaged = gzipSync('a\n');
    damaged[damaged.length - 8] ^= 1;
    for (const parts of [
      [damaged, small],
      [small, damaged],
      [small, Buffer.from('more,rows\n')],
    ])
      await expect(textOf(Buffer.concat(parts))).rejects.toThrow();
  });
});

test('a run reads the rows of every member', async () => {
  const data = new File([gzipSync('sku\nK1\n'), gzipSync('K2\n')], 'in.csv.gz');
  expect((await runText({ data })).match).toBe('sku,bin\nK1,north\nK2,south\n');
});
