// Cloudflare Workers forbids compiling WebAssembly from bytes, which some codecs' libraries do as they load.
import { expect, onTestFinished, test } from 'vitest';
import { arrow } from '../../../src/formats/arrow/index.ts';
import { parquet } from '../../../src/formats/parquet/index.ts';
import { startWorker } from '../../adapters/edge/workerd.ts';
import { fixture, read } from '../harness.ts';

const SOURCE = `
  import { preview } from 'rowmatch';
  import { arrow } from 'rowmatch/arrow';
  import { parquet } from 'rowmatch/parquet';
  export default {
    async fetch(request) {
      const file = { data: await request.blob(), format: new URL(request.url).pathname.slice(1) };
      return Response.json(await preview(file, { use: [arrow(), parquet()] }).catch(({ code }) => ({ code })));
    },
  };`;

test('every codec is read in workerd, and a far match of Zstandard is refused', async () => {
  const worker = await startWorker(SOURCE);
  onTestFinished(worker.stop);
  const post = async ({ name }, file) => (await worker.fetch(name, { method: 'POST', body: fixture(file) })).json();
  for (const [{ format }, file] of [
    [parquet(), 'codecs.parquet'],
    [arrow(), 'zstd.arrows'],
  ]) {
    const { rows } = await read(format, fixture(file));
    expect((await post(format, file)).rows.slice(0, 3)).toEqual(rows.slice(0, 3));
  }
  expect(await post(arrow().format, 'far-match.arrow')).toEqual({ code: 'limit_exceeded' });
});
