// dist/web on static hosts, which differ in how they send DuckDB's compressed WebAssembly.
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import sirv from 'sirv';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lacksChromium } from '../chromium.ts';
import { eventually, useWorkbench } from '../page/harness.ts';
import { PROJECT } from './install.ts';

const SITE = join(PROJECT, 'dist/web');
const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

test('no file of the site passes 25 MiB', () => {
  const files = readdirSync(SITE, { recursive: true });
  expect(files.filter((file) => file.endsWith('.wasm.gz'))).toHaveLength(1);
  expect(files.filter((file) => statSync(join(SITE, file)).size > 25 * 2 ** 20)).toEqual([]);
});

describe.skipIf(lacksChromium())('DuckDB on the page', () => {
  const open = useWorkbench();

  async function openAt(headers, bodyOf = (bytes) => bytes) {
    const serve = sirv(SITE);
    const server = createServer((request, response) => {
      response.setHeader('Content-Security-Policy', POLICY).setHeader('Cache-Control', 'no-store');
      if (!request.url.endsWith('.wasm.gz')) return serve(request, response);
      response.writeHead(200, headers).end(bodyOf(readFileSync(join(SITE, request.url))));
    }).listen(0, '127.0.0.1');
    const stop = () => void server.close().closeAllConnections();
    onTestFinished(stop);
    await once(server, 'listening');
    return { ...(await open(`http://127.0.0.1:${server.address().port}/`)), stop };
  }

  async function choosePartialCache({ button, choose }) {
    await button('Try a small sample').click();
    await choose(/^Partial$/);
  }

  test.each([
    ['with Content-Encoding', { 'Content-Type': 'application/wasm', 'Content-Encoding': 'gzip' }, undefined],
    ['compressed once more', { 'Content-Encoding': 'gzip' }, (bytes) => gzipSync(bytes, { level: 1 })],
  ])('works where the file is sent %s', async (_, headers, bodyOf) => {
    const workbench = await openAt(headers, bodyOf);
    await choosePartialCache(workbench);
    await workbench.run();
  });

  test('works where the file is sent as it is, and then offline', async () => {
    const workbench = await openAt({ 'Content-Type': 'application/gzip' });
    const { page, run, stop } = workbench;
    await eventually(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
    await choosePartialCache(workbench);
    await run();
    const file = readdirSync(join(SITE, 'assets')).find((name) => name.endsWith('.wasm.gz'));
    await eventually(() => page.evaluate(async (name) => !!(await caches.match(`assets/${name}`)), file)).toBe(true);
    stop();
    await page.reload();
    await choosePartialCache(workbench);
    await run();
  });

  test.each([
    ['cut short', (bytes) => bytes.subarray(0, 100_000)],
    ['a page of the host', () => '<!doctype html>'],
  ])('says so if the file is %s', async (_, bodyOf) => {
    const workbench = await openAt({}, bodyOf);
    await choosePartialCache(workbench);
    await workbench.button('Run').click();
    expect(await workbench.problem()).toContain('.wasm.gz file did not load');
    workbench.errors.length = 0;
  });
});
