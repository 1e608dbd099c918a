import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { lacksChromium, startChromium } from '../../chromium.ts';
import { buildPaged } from '../../indexes/cache-file/harness.ts';
import { lines, serve } from '../edge/harness.ts';

const ROOT = join(import.meta.dirname, '../../..');

test.skipIf(lacksChromium())(
  'Chromium opens a replaced paged file again, whatever it has cached',
  async () => {
    const stdin = { contents: "export { createLookup } from 'rowmatch';", resolveDir: ROOT };
    const { outputFiles } = await build({ stdin, bundle: true, write: false, globalName: 'rowmatch' });
    let file: Buffer;
    let etag: string;
    const root = await serve(({ url, headers }, response) => {
      if (!url?.endsWith('.rmc')) return response.writeHead(200, { 'content-type': 'text/html' }).end();
      if ((headers['if-match'] ?? etag) !== etag) return response.writeHead(412).end();
      const [first, asked] = headers.range.match(/\d+/g).map(Number);
      const part = file.subarray(first, asked + 1);
      const range = `bytes ${first}-${first + part.length - 1}/${file.length}`;
      const caching = { etag, 'cache-control': 'max-age=600' };
      return response.writeHead(206, { ...caching, 'content-range': range, 'content-length': part.length }).end(part);
    });
    const { browser, stop } = await startChromium();
    onTestFinished(stop);
    const page = await browser.newPage();
    await page.goto(root);
    await page.addScriptTag({ content: outputFiles[0].text });

    for (const [name, weakness] of Object.entries({ strong: '', weak: 'W/' })) {
      for (const version of ['old', 'new']) {
        file = await buildPaged(`sku,bin\n${lines(3000, (at) => `K${at},${version}`)}`);
        etag = `${weakness}"${version}"`;
        const found = await page.evaluate(async (url) => {
          const lookup = await rowmatch.createLookup({ reference: { cacheFile: { url } }, on: ['sku'], cache: 'none' });
          return lookup.get({ sku: 'K7' });
        }, `${name}.rmc`);
        expect(found).toEqual({ bin: version });
      }
    }
  },
  120_000,
);
