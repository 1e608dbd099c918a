import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, preview } from 'vite';
import { startChromium } from '../../chromium.ts';

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

/** Builds ./app, and serves it from a sub-path under a strict policy. */
export async function startSite() {
  const outDir = await mkdtemp(join(tmpdir(), 'rowmatch-test-'));
  const config = {
    configFile: false,
    logLevel: 'error',
    appType: 'mpa',
    root: join(import.meta.dirname, 'app'),
    base: '/some/path/',
    build: { outDir },
    worker: { format: 'es' },
    preview: { host: '127.0.0.1', port: 0, headers: { 'content-security-policy': POLICY } },
  };
  await build(config);
  const server = await preview(config);
  const { browser, stop } = await startChromium();
  async function close() {
    await stop();
    await server.close();
    await rm(outDir, { recursive: true });
  }
  return { browser, address: server.resolvedUrls.local[0], close };
}
