import type { Host, Scratch, Thread, ThreadListener } from './host.ts';

const SCRATCH_PREFIX = 'rowmatch-duckdb-';

/** DuckDB's script waits for ever for a file that does not load, so look before asking it to. */
async function checkWasm(url: URL): Promise<void> {
  const response = await fetch(url);
  await response.body?.cancel();
  const type = response.headers.get('content-type');
  if (response.ok && type === 'application/wasm') return;
  throw new Error(`${url} gave status ${response.status} and type ${type}. Serve it as application/wasm.`);
}

async function spawn({ onMessage, onFailure }: ThreadListener): Promise<Thread> {
  // Bundlers copy the files that are named in just this form.
  const wasm = new URL('@duckdb/duckdb-wasm/dist/duckdb-eh.wasm', import.meta.url);
  const script = new URL('@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js', import.meta.url);
  await checkWasm(wasm);
  const worker = new Worker(script);
  worker.onmessage = ({ data }) => onMessage(data);
  worker.onerror = (event) => {
    event.preventDefault();
    onFailure(new Error(event.message ?? `${script} could not be loaded`));
  };
  return {
    wasm: wasm.href,
    post: (message, transfer) => worker.postMessage(message, transfer),
    terminate: async () => worker.terminate(),
  };
}

/** A folder whose lock is free was left by a page that closed in mid-run. */
async function removeAbandoned(root: FileSystemDirectoryHandle): Promise<void> {
  for await (const name of root.keys()) {
    if (!name.startsWith(SCRATCH_PREFIX)) continue;
    await navigator.locks.request(name, { ifAvailable: true }, async (lock) => {
      if (lock) await root.removeEntry(name, { recursive: true }).catch(() => {});
    });
  }
}

async function createScratch(): Promise<Scratch> {
  const root = await navigator.storage.getDirectory();
  await removeAbandoned(root);
  const name = SCRATCH_PREFIX + crypto.randomUUID();
  const unlock = await new Promise<() => void>((onLocked) => {
    navigator.locks.request(name, () => new Promise<void>((release) => onLocked(release)));
  });
  const folder = await root.getDirectoryHandle(name, { create: true });
  const path = `${name}.duckdb`;
  const handles: Scratch['handles'] = {};
  for (const file of [path, `${path}.wal`]) handles[file] = await folder.getFileHandle(file, { create: true });
  return { path, handles, remove: () => root.removeEntry(name, { recursive: true }).finally(unlock) };
}

export const browserHost: Host = { spawn, createScratch };
