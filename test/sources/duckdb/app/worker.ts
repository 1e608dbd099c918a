import { expose } from 'comlink';
import { createLookup } from '../../../../src/index.ts';
import { duckdb } from '../../../../src/sources/duckdb/browser.ts';
import type { KeyStore, OpenedSource } from '../../../../src/sources/plugin.ts';

const bytes = (text: string) => new TextEncoder().encode(text);

async function storedFiles() {
  const names = [];
  for await (const name of (await navigator.storage.getDirectory()).keys()) names.push(name);
  return names;
}

expose({
  async lookup(cache: 'full' | 'partial' | 'none') {
    const reference = { data: 'login,name\nruth0,Ruth\nGießen,Town\nRUTH0,Other\n' };
    const lookup = await createLookup(
      { reference, on: ['login'], compare: 'ci', cache, noMatch: 'ignore' },
      { use: [duckdb()] },
    );
    const input = new Blob(['login\nRuth0\nGIESSEN\nnobody\n']).stream();
    return new Response(input.pipeThrough(lookup.transform())).text().finally(() => lookup.close());
  },

  async query(sql: string) {
    const readRows = async () => ({ columns: [{ name: 'id' }], batches: [[['007'], ['8']]] });
    const source = (await duckdb().openSource?.({ sql, tables: { t: { data: '' } } }, { readRows })) as OpenedSource;
    try {
      for await (const rows of source.read?.({ columns: ['id'] }) ?? []) return rows;
    } finally {
      await source.close();
    }
  },

  async spill() {
    await (await navigator.storage.getDirectory()).getDirectoryHandle('rowmatch-duckdb-abandoned', { create: true });
    const store = (await duckdb({ memoryLimitMB: 32 }).openStore?.()) as KeyStore;
    for (let start = 0; start < 200_000; start += 2000) {
      const ids = Array.from({ length: 2000 }, (_, at) => `${start + at}`);
      await store.append({ keys: ids.map(bytes), records: ids.map((id) => bytes(id.padEnd(600))) });
    }
    await store.seal(0);
    const { signal } = new AbortController();
    const found = await store.fetch(['0', '199999', 'none'].map(bytes), { winner: 'first', signal });
    const { usage = 0 } = await navigator.storage.estimate();
    const during = (await storedFiles()).length;
    await store.close();
    const records = found.map((record) => record && new TextDecoder().decode(record).trim());
    return { records, isOnDisk: usage > 100e6, during, after: await storedFiles() };
  },
});
