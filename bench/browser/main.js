// Each engine runs in its worker, reads the chosen files, and leaves the output's bytes in the page's memory.
import { AsyncDuckDB, VoidLogger } from '@duckdb/duckdb-wasm';
import duckdbWorker from '@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url';
import duckdbWasm from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url';
import { createLookup, startWorker } from '../../dist/worker/index.js';

const engines = {
  rowmatch() {
    const worker = startWorker();
    return async ([input, reference], { lookup: options }) => {
      const chunks = [];
      const match = new WritableStream({ write: (chunk) => void chunks.push(chunk) });
      const lookup = await createLookup({ ...options, reference: { data: reference } }, { worker });
      await lookup.run({ data: input }, { output: { match } }).finally(lookup.close);
      return chunks;
    };
  },

  async 'duckdb-wasm'() {
    const database = new AsyncDuckDB(new VoidLogger(), new Worker(duckdbWorker));
    await database.instantiate(duckdbWasm);
    const connection = await database.connect();
    return async (files, { sql, paths, output }) => {
      for (const [at, file] of files.entries())
        await database.registerFileBuffer(paths[at], new Uint8Array(await file.arrayBuffer()));
      await connection.query(sql);
      return [await database.copyFileToBuffer(output)];
    };
  },
};

let run;

window.time = async (engine, task) => {
  run ??= await engines[engine]();
  const start = performance.now();
  const chunks = await run([...document.querySelector('input').files], task);
  const ms = performance.now() - start;
  Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob(chunks)), download: '' }).click();
  return ms;
};
