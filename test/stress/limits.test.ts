import { describe, expect, test } from 'vitest';
import { failureOf, runText } from '../harness.ts';
import { runScript } from './child.ts';

const MiB = 1 << 20;
const MEMORY_CAP = ['--max-old-space-size=128', `--wasm-max-mem-pages=${(256 * MiB) >> 16}`];
const names = (count) => Array.from({ length: count }, (_, at) => (at ? `c${at}` : 'sku'));

describe.each(['input', 'reference'])('an endless %s is refused early, under a memory cap', (side) => {
  test.each([
    ['one header', { start: '', piece: 'x' }, 'limit_exceeded'],
    ['one header of fields', { start: 'sku', piece: ',' }, 'limit_exceeded'],
    ['one row', { start: 'sku,a\nK1,1\nK2,', piece: 'x' }, 'limit_exceeded'],
    ['one row of fields', { start: 'sku,a\nK1,1\nK2', piece: ',' }, 'limit_exceeded'],
    ['one row in gzip', { start: 'sku,a\nK1,1\nK2,', piece: 'x', gzip: true }, 'limit_exceeded'],
    ['one row in Windows-1252', { start: 'sku,a\nK1,1\nK2,', piece: 'é', encoding: 'windows-1252' }, 'limit_exceeded'],
    ['an open quote', { start: 'sku,a\nK1,1\nK2,"', piece: 'x,y\n' }, 'unclosed_quote'],
    ['an open quote, with CR', { start: 'sku,a\rK1,1\rK2,"', piece: 'x,y\r' }, 'unclosed_quote'],
    ['long lines with no header', { start: '', piece: 'x', times: 8 * MiB, end: '\n' }, 'unknown_column'],
    ['blank lines', { start: '', piece: '\n', skipLines: 0 }, 'invalid_file'],
    ['blank lines in one column', { start: 'sku\nK1\n', piece: '\n' }, 'limit_exceeded'],
    ['one JSON string', { start: '{"sku":"', piece: 'x', format: 'jsonl' }, 'limit_exceeded'],
    ['JSON nesting', { start: '[{"sku":', piece: '[', format: 'json' }, 'limit_exceeded'],
  ])('%s', async (_, file, code) => {
    const result = await runScript('endless', [JSON.stringify({ ...file, side })], MEMORY_CAP);
    expect(result).toMatchObject({ code });
    expect(result.bytes).toBeLessThan(64 * MiB);
    expect(result.grownBytes).toBeLessThan(400 * MiB);
  });
});

test.each([
  ['sizeMB', { sizeMB: 8 }, 8],
  ['the memory that WebAssembly can get', 'full', 256],
])('an endless reference stops at %s', async (_, cache, megabytes) => {
  const file = { start: 'sku,a\n', piece: `#,${'x'.repeat(500)}\n`, times: 500, side: 'reference', cache };
  const { code, bytes } = await runScript('endless', [JSON.stringify(file)], MEMORY_CAP);
  expect(code).toBe('out_of_memory');
  expect(bytes).toBeLessThan((megabytes + 2) * MiB);
});

const fallbacks = (count) => (count > 0 ? { fallback: fallbacks(count - 1) } : {});
const table = (count) => `${names(count)}\n${names(count).fill('K1')}\n`;

test.each([
  ['bytes in a row', 16 * MiB, (count) => runText(`sku,a\r\nK1,${'x'.repeat(count - 3)}\r\n`)],
  [
    'bytes in a reference row',
    16 * MiB,
    (count) => runText('sku\nK1\n', { reference: `sku,a\nK1,${'"'.padEnd(count - 4, ',')}"` }),
  ],
  ['input columns', 16_384, (count) => runText(table(count), { add: [] })],
  ['reference columns', 16_384, (count) => runText('sku\nK1\n', { reference: table(count) })],
  ['key columns', 32, (count) => runText(table(count), { reference: table(count), on: names(count) })],
  ['lookups', 64, (count) => runText('sku\nK1\n', Array(count).fill({}))],
  ['levels of fallback', 8, (count) => runText('sku\nK1\n', fallbacks(count))],
])('the limit on %s is exactly %i', async (_, limit, run) => {
  expect((await run(limit)).report.lookups.at(-1).matched).toBe(1);
  expect((await failureOf(run(limit + 1))).code).toBe('limit_exceeded');
});

test('a fallback that is its own fallback is refused', async () => {
  const fallback = {};
  fallback.fallback = fallback;
  expect((await failureOf(runText('sku\nK1\n', { fallback }))).code).toBe('limit_exceeded');
});
