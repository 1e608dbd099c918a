import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import sirv from 'sirv';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksChromium } from '../chromium.ts';
import { eventually, folderWith, MAIN, serveSite, useWorkbench } from './harness.ts';

async function startWeb(...flags) {
  const server = spawn(process.execPath, [MAIN, 'web', '--port', '0', ...flags]);
  onTestFinished(() => void server.kill());
  const [line] = await once(server.stdout, 'data');
  return { server, address: String(line).trim() };
}

test('rowmatch web serves only the page, on loopback, refuses a wrong or busy port, and stops on a signal', async () => {
  const { server, address } = await startWeb();
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const response = await fetch(address);
  const policy = response.headers.get('content-security-policy');
  expect(policy).toContain("default-src 'self'");
  expect((await response.text()).replaceAll('&#39;', "'")).toContain(`content="${policy}"`);
  expect((await fetch(`${address}..%2findex.js`)).status).toBe(404);

  const onPort = (port) => spawnSync(process.execPath, [MAIN, 'web', '--port', port], { encoding: 'utf8' });
  expect(onPort(new URL(address).port)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Choose another with --port'),
  });
  expect(onPort('70000')).toMatchObject({ status: 2, stderr: expect.stringContaining('from 0 to 65535') });
  const badOrigin = spawnSync(process.execPath, [MAIN, 'web', '--allow-origin', 'https://a.example; img-src *']);
  expect(`${badOrigin.stderr}`).toContain('--allow-origin takes a scheme and a host');
  server.kill('SIGINT');
  expect(await once(server, 'exit')).toEqual([130, null]);
});

// In every test of the page, the harness also fails on a request to elsewhere, and on a breach of the policy.
describe.skipIf(lacksChromium())('the built site', () => {
  const open = useWorkbench();

  test('reads a paged cache file in place, from a host that it was allowed', async () => {
    const folder = folderWith();
    const columns = readFileSync(folder.path('customers.csv'), 'utf8').split('\n')[0].split(',');
    const moreRows = Array.from({ length: 50_000 }, (_, at) => `${columns.map((name) => name + at)}\n`);
    appendFileSync(folder.path('customers.csv'), moreRows.join(''));
    folder.rowmatch('cache build customers.csv --on login --compare ci_ai --paged -o customers.rmc');
    const serve = sirv(folder.path('.'), { etag: true });
    const ranges = [];
    const host = createServer((request, response) => {
      for (const name of ['allow-origin', 'allow-headers', 'expose-headers'])
        response.setHeader(`access-control-${name}`, '*');
      if (request.method === 'OPTIONS') return response.end();
      ranges.push(request.headers.range);
      serve(request, response);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => host.close().closeAllConnections());
    await once(host, 'listening');
    const origin = `http://127.0.0.1:${host.address().port}`;

    const { address } = await startWeb('--allow-origin', origin);
    const { page, field, type, problem, run, download, savedJob } = await open(address, origin);
    await field('Input file').setInputFiles(folder.path('orders.csv'));
    await page.getByText('Use a cache file at a URL').click();
    await type('URL of the cache file', `${origin}/orders.csv`);
    expect(await problem()).toContain('not a rowmatch cache file');
    await type('URL of the cache file', `${origin}/customers.rmc`);
    await page.getByText('Reads the page of each new key').waitFor();
    await page.getByText('No estimate: the reference is too large').waitFor();
    await page.getByText('Comparing needs the whole cache file').waitFor();
    // Only its head has been read so far.
    ranges.length = 0;
    await run();
    expect((await download()).bytes).toEqual(
      folder.rowmatch('lookup orders.csv customers.rmc --on login --on-no-match ignore'),
    );
    expect((await savedJob()).lookups[0].reference).toEqual({ cacheFile: { url: `${origin}/customers.rmc` } });
    expect(new Set(ranges.map((range) => range?.slice(0, 6)))).toEqual(new Set(['bytes=']));

    await page.getByRole('button', { name: 'Fetch and compare' }).click();
    await eventually(() => ranges.includes(undefined)).toBe(true);
  });

  test('works from rowmatch web', async () => {
    const { button, choose, run } = await open((await startWeb()).address);
    await button('Try a small sample').click();
    await choose(/^Partial$/);
    await run();
  });

  test('fetches DuckDB only on use, and then has it with its server gone', async () => {
    const site = await serveSite();
    onTestFinished(site.stop);
    const { page, button, choose, run } = await open(site.address);
    expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
    await eventually(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
    await button('Try a small sample').click();
    await run();
    expect(site.served.filter((path) => /duckdb-(browser-)?eh/.test(path))).toEqual([]);
    await choose(/^Partial$/);
    await run();
    const isKept = async () =>
      (await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys())))
        .flat()
        .some(({ url }) => url.endsWith('.wasm.gz'));
    await eventually(() => page.evaluate(isKept)).toBe(true);
    site.stop();
    await page.reload();
    await button('Try a small sample').click();
    await choose(/^Partial$/);
    await run();
  });

  test('after a visit on which nothing was done, all but DuckDB works offline, and that says why', async () => {
    const folder = folderWith();
    folder.rowmatch('lookup orders.csv orders.csv --on login --add-nothing -o orders.parquet');
    folder.rowmatch('lookup customers.csv customers.csv --on login --add-nothing -o customers.xlsx');
    const lookups = [{ reference: { file: 'customers.xlsx' }, on: ['login'], noMatch: 'ignore' }];
    folder.write('job.json', JSON.stringify({ input: { file: 'orders.parquet' }, lookups }));
    const site = await serveSite();
    const { page, field, button, choose, problem, run, download, errors } = await open(site.address);
    await eventually(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
    site.stop();
    await page.reload();
    await field('Open job').setInputFiles(['job.json', 'orders.parquet', 'customers.xlsx'].map(folder.path));
    await run();
    await field('Output format').selectOption('arrow');
    expect((await download('Download Arrow')).name).toBe('orders-enriched.arrow');
    await choose(/^Partial$/);
    await button('Run').click();
    expect(await problem()).toMatch(/DuckDB.*first use, and there is no connection/);
    expect(errors.splice(0).filter((text) => !/Failed to load resource/.test(text))).toEqual([]);
  });

  test('markup in a cell, a header or a file name stays text', async () => {
    const markup = '<img src=x onerror=alert(1)><b>';
    const folder = folderWith({
      [`${markup}.csv`]: `${markup},n\n${markup.toUpperCase()},1\n`,
      'customers.csv': `${markup},<i>name\n${markup},<script>alert(1)</script>\n${markup},again\n`,
    });
    const { page, give, part, button, run, rowsOf } = await open();
    await give(folder.path(`${markup}.csv`), folder.path('customers.csv'));
    await button('Use ci').click();
    await run();
    await eventually(() => rowsOf('Match rows')).toEqual([`${markup.toUpperCase()}|1|<script>alert(1)</script>`]);
    expect(await part('Input').innerText()).toContain(`${markup}.csv`);
    expect(await page.locator('.results .warning').innerText()).toContain(markup);
    expect((await rowsOf('Keys that differ'))[0]).toContain(markup);
    await button('Copy as…').click();
    expect(await page.locator('dialog pre').innerText()).toContain(`'${markup}.csv'`);
    expect(await page.locator('body :is(img, b, i, script):not(h1 img)').count()).toBe(0);
  });
});
