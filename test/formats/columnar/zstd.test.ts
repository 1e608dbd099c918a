import { createHash } from 'node:crypto';
import { decompress } from 'fzstd';
import { afterEach, expect, test, vi } from 'vitest';
import { arrow } from '../../../src/formats/arrow/index.ts';
import { zstdDecoder } from '../../../src/formats/columnar/zstd.ts';
import { parquet } from '../../../src/formats/parquet/index.ts';
import { runText } from '../../harness.ts';
import { fixture } from '../harness.ts';

const origin = { source: 'input' } as const;
const MAGIC = [0x28, 0xb5, 0x2f, 0xfd];
/** A frame with a window of 2^bits bytes, and a last block that stores one byte. */
const frameOf = (bits, byte) => [...MAGIC, 0, (bits - 10) << 3, 9, 0, 0, byte];

afterEach(() => vi.doUnmock('zstddec'));

test.each(['arrow', 'parquet'])('a match that lies over 96 MiB back gives its own bytes, in %s', async (format) => {
  const marks = Array.from({ length: 40 }, (_, n) => createHash('sha512').update(Uint8Array.of(n)).digest('hex'));
  const input = { data: fixture(`far-match.${format}`), format };
  const lookup = { reference: 'id\nmark\n', on: ['id'], noMatch: 'drop' };
  const { match } = await runText(input, lookup, { use: [arrow(), parquet()], output: { columns: ['text'] } });
  expect(match.trim().split('\n')).toEqual(['text', ...marks, ...marks.toReversed()]);
});

test('where the reference decoder cannot start, only a wide window is refused', async () => {
  vi.doMock('zstddec', () => Promise.reject(new WebAssembly.CompileError()));
  const size = 2 ** 26 + 1;
  const decode = await zstdDecoder(size, origin);
  expect(decode(Uint8Array.from(frameOf(26, 7)), size)[0]).toBe(7);
  expect(() => decode(Uint8Array.from(frameOf(27, 7)), size)).toThrow('window is over 64 MiB');
});

test('fzstd still turns its output buffer into a primitive, which is why ours has a valueOf', () => {
  const toPrimitive = vi.fn(() => Number.NaN);
  decompress(
    Uint8Array.from(frameOf(10, 7)),
    Object.defineProperty(new Uint8Array(1), 'valueOf', { value: toPrimitive }),
  );
  expect(toPrimitive).toHaveBeenCalled();
});
