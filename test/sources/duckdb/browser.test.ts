import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { build, type InlineConfig, preview } from 'vite';
import { beforeAll, describe, expect, test } from 'vitest';
import { lacksChromium, startChromium } from '../../chromium.ts';

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

describe.skipIf(lacksChromium())('in a worker built by Vite, under a strict policy', () => {
  let page: Page;
  let address: string;
  const requests: string[] = [];
  const step = (name: string, argument?: unknown) => page.evaluate(`steps.${name}(${JSON.stringify(argument)})`);

  beforeAll(async () => {
    const folder = await mkdtemp(join(tmpdir(), 'rowmatch-test-'));
    const config: InlineConfig = {
      configFile: false,
      logLevel: 'error',
      root: join(import.meta.dirname, 'app'),
      base: '/some/path/',
      build: { outDir: join(folder, 'site') },
      worker: { format: 'es' },
      preview: { host: '127.0.0.1', port: 0, headers: { 'content-security-policy': POLICY } },
    };
    await build(config);
    const server = await preview(config);
    const { browser, stop } = await startChromium();
    browser.on('request', (request) => requests.push(request.url()));
    page = await browser.newPage();
    address = String(server.resolvedUrls?.local[0]);
    await page.goto(address);
    return async () => {
      await stop();
      await server.close();
      await rm(folder, { recursive: true });
    };
  });

  test('nothing of DuckDB is fetched until it is needed, and then only from the site', async () => {
    expect(requests.join()).not.toContain('duckdb-');
    expect(await step('query', 'select id from t order by id desc')).toEqual([{ id: '8' }, { id: '007' }]);
    await expect(step('query', "select json('1') as id")).rejects.toThrow(/extension/);
    expect(requests.join()).toContain('duckdb-eh');
    expect(requests.filter((url) => !url.startsWith(address))).toEqual([]);
  });

  test.each(['full', 'partial', 'none'])('a lookup with the cache %s gives the same rows', async (cache) => {
    expect(await step('lookup', cache)).toBe('login,name\nRuth0,Ruth\nGIESSEN,Town\nnobody,\n');
  });

  test('a large reference goes to a file, which is removed along with any abandoned one', async () => {
    expect(await step('spill')).toEqual({ records: ['0', '199999', undefined], isOnDisk: true, during: 1, after: [] });
    await expect.poll(() => page.workers().length, { timeout: 10_000 }).toBe(1);
  });

  test('a missing WebAssembly file is an error and not a hang', async () => {
    await page.context().route('**/duckdb-eh*.wasm', (route) => route.fulfill({ status: 404 }));
    await expect(step('query', 'from t')).rejects.toThrow(/status 404/);
  });
});
