import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { STOCK, scratch } from '../harness.ts';
import { findProgram, lacks } from '../programs.ts';
import { runScript } from './child.ts';

const COMMAND = [fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url)), 'lookup'];
const FILES = { 'in.csv': `sku\n${'K1\nK9\n'.repeat(200_000)}`, 'stock.csv': STOCK, 'out.csv': 'old' };
const flagsFor = (output) => ['stock.csv', '--on', 'sku', '-o', output, '--no-match-output', 'missed.csv'];
const listing = (folder) => readdirSync(folder).sort();
const shell = findProgram('sh');

test.skipIf(lacks('sh', shell)).each(['out.csv', 'out.jsonl', 'out.xlsx'])(
  'a disk that fills under %s leaves what was there',
  (output) => {
    const { folder, read } = scratch(FILES);
    const limited = [
      '-c',
      'ulimit -f 64 && exec "$@"',
      'sh',
      process.execPath,
      ...COMMAND,
      'in.csv',
      ...flagsFor(output),
    ];
    const { status, stderr } = spawnSync(shell, limited, { cwd: folder, encoding: 'utf8' });
    expect({ status, stderr }).toEqual({
      status: 1,
      stderr: expect.stringMatching(/^rowmatch: Cannot write .*EFBIG.*\n$/),
    });
    expect([listing(folder), read('out.csv')]).toEqual([Object.keys(FILES).sort(), 'old']);
  },
);

test.skipIf(lacks('/dev/full', existsSync('/dev/full')))(
  'an output that fails on its only write keeps the others from appearing',
  () => {
    const { folder } = scratch({ ...FILES, 'in.csv': 'sku\nK1\nK9\n' });
    const { status, stderr } = spawnSync(process.execPath, [...COMMAND, 'in.csv', ...flagsFor('/dev/full')], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('ENOSPC') });
    expect(listing(folder)).toEqual(Object.keys(FILES).sort());
  },
);

test.each(['full', 'partial'])(
  'a process killed under a %s cache leaves no output, and the next run clears its traces',
  async (cache) => {
    const [{ folder, path, read }, temporary] = [scratch(FILES), scratch()];
    const flags = [...flagsFor('out.csv'), '--cache', cache];
    const options = { cwd: folder, env: { ...process.env, TMPDIR: temporary.folder } };
    const child = spawn(process.execPath, [...COMMAND, '-', ...flags], options);
    const exit = once(child, 'exit');
    try {
      await new Promise((resolve) => child.stdin.write(FILES['in.csv'], resolve));
      const hasRows = (name) => name.startsWith('.out.csv') && statSync(path(name)).size > 1000;
      await vi.waitUntil(() => listing(folder).some(hasRows), { timeout: 60_000 });
    } finally {
      child.kill('SIGKILL');
      await exit;
    }
    expect([listing(folder).filter((name) => !name.startsWith('.')), read('out.csv')]).toEqual([
      Object.keys(FILES).sort(),
      'old',
    ]);

    expect(spawnSync(process.execPath, [...COMMAND, 'in.csv', ...flags], options).status).toBe(0);
    expect(listing(folder)).toEqual([...Object.keys(FILES), 'missed.csv'].sort());
    expect(listing(temporary.folder)).toEqual([]);
  },
);

test.each([
  [1000, 'full'],
  [4, 'partial'],
])('%i cycles of create, run and close with a %s cache keep memory flat', async (cycles, cache) => {
  const { path } = scratch({ 'stock.csv': `${STOCK}Zoë,west\n` });
  const job = { cycles, cache, file: path('stock.csv'), output: path('out.csv') };
  // Optimised code is on the heap too, and about 1 MB of it would look like a leak.
  const [early, late] = await runScript('cycles', [JSON.stringify(job)], ['--expose-gc', '--no-opt']);
  expect(late.workers).toBe(0);
  // A worker opens the process's own standard streams, which stay.
  expect(late.resources.filter((kind) => kind !== 'PipeWrap')).toEqual([]);
  expect(late.resources).toEqual(early.resources);
  // One kernel that stayed would be more than this.
  expect(late.bytes - early.bytes).toBeLessThan(1 << 20);
});
