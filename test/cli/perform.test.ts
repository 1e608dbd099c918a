import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, statSync, writeSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { STOCK, scratch } from '../harness.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const INPUT = 'sku\nK1\nK9\n';
const LARGE = `sku\n${'K1\nK9\n'.repeat(500_000)}`;
const LOOKUP = 'lookup in.csv stock.csv --on sku';

function folderWith(files = {}) {
  const place = scratch({ 'in.csv': INPUT, 'stock.csv': STOCK, ...files });
  const cwd = place.folder;
  return {
    ...place,
    names: () => readdirSync(cwd).sort(),
    start: (line) => spawn(process.execPath, [MAIN, ...line.split(' ')], { cwd }),
    /** The line may have redirections. */
    run: (line) => spawnSync('sh', ['-c', `"$0" "$1" ${line}`, process.execPath, MAIN], { cwd, encoding: 'utf8' }),
  };
}

test.each([
  `${LOOKUP} --report in.csv`,
  `${LOOKUP} -o out.csv --report out.csv`,
  `${LOOKUP} >> in.csv`,
  `${LOOKUP} --no-match-output /dev/stdout`,
  'lookup in.csv stock.csv --report in.csv',
  'preview stock.csv --report stock.csv',
  'compare in.csv stock.csv --on sku -o in.csv',
  'd1 build stock.csv --on sku --table t -o stock.csv',
])('%s is refused, and changes nothing', (line) => {
  const { run, read, names } = folderWith();
  expect(run(line).status).toBe(2);
  expect([read('in.csv'), read('stock.csv'), names()]).toEqual([INPUT, STOCK, ['in.csv', 'stock.csv']]);
});

test('/dev/stdout and /dev/stderr add to the logs behind them', () => {
  const { run, read } = folderWith({ out: 'old\n', err: 'old\n' });
  expect(run(`${LOOKUP} -q -o /dev/stdout --no-match-output /dev/stderr >> out 2>> err`).status).toBe(0);
  expect([read('out'), read('err')]).toEqual(['old\nsku,bin\nK1,north\n', 'old\nsku\nK9\n']);
});

test('a named pipe is written to, and stays one', () => {
  const { run, path } = folderWith();
  execFileSync('mkfifo', [path('pipe')]);
  expect(run(`${LOOKUP} --on-no-match drop -o pipe & cat pipe; wait`).stdout).toBe('sku,bin\nK1,north\n');
  expect(statSync(path('pipe')).isFIFO()).toBe(true);
});

test('a closed pipe fails a run that owes another file', async () => {
  const { start, read } = folderWith({ 'in.csv': LARGE, 'missed.csv': 'old' });
  const child = start(`${LOOKUP} --no-match-output missed.csv --report report.json`);
  child.stdout.once('data', () => child.stdout.destroy());
  expect([(await once(child, 'exit'))[0], read('missed.csv')]).toEqual([1, 'old']);
  expect(JSON.parse(read('report.json')).error.message).toMatch(/closed .* missed.csv/);
});

test('a failure ends the process while its input stays open', async () => {
  const { start, path, names } = folderWith();
  execFileSync('mkfifo', [path('pipe')]);
  const pipe = openSync(path('pipe'), 'r+');
  onTestFinished(() => closeSync(pipe));
  writeSync(pipe, INPUT);
  const [status] = await once(start('lookup pipe stock.csv --on sku -o out.csv'), 'exit');
  expect([status, names()]).toEqual([1, ['in.csv', 'pipe', 'stock.csv']]);
});

test('a signal ends the process while nobody reads its output', async () => {
  const { start, names } = folderWith({ 'in.csv': LARGE });
  const child = start(`${LOOKUP} --no-match-output missed.csv`);
  await once(child.stdout, 'readable');
  child.kill('SIGTERM');
  const [status, signal] = await once(child, 'exit');
  expect([143, 'SIGTERM']).toContain(status ?? signal);
  expect(names()).toEqual(['in.csv', 'stock.csv']);
});

test('preview advises the flags that it takes', () => {
  const { run } = folderWith({ 'latin.csv': Buffer.from('sku\nKöln\n', 'latin1') });
  expect(run('preview latin.csv').stderr).toContain('--reference-encoding');
  expect(run('preview latin.csv --input-encoding latin1').stderr).toMatch(/--input-encoding.*as a reference/s);
});
