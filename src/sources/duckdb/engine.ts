/**
 * One DuckDB in a worker of its own, since its memory returns only when that ends.
 *
 * This speaks the worker's messages itself (the version of DuckDB-wasm is pinned). The package's client leaves its
 * promises pending for ever when the worker dies, and brings in apache-arrow, which needs `eval`. Every test
 * that starts DuckDB fails if the messages change.
 */
import { columnsOf } from './arrow.ts';

/** A worker that runs DuckDB's own worker script. */
export interface DuckdbThread {
  /** Where that script finds its WebAssembly. */
  wasm: string;
  post(message: unknown, transfer: ArrayBuffer[]): void;
  /** Only a busy thread may keep the process alive. */
  setBusy?(isBusy: boolean): void;
  terminate(): Promise<void>;
}

export interface ThreadListener {
  onMessage(message: unknown): void;
  onFailure(cause: unknown): void;
}

/** Space on disk for one database. */
export interface ScratchDatabase {
  path: string;
  /** In a browser, the files that DuckDB must be handed before it can open them by name. */
  handles: Record<string, FileSystemFileHandle>;
  remove(): Promise<void>;
}

/** All that differs between a server runtime and a browser. */
export interface Host {
  spawn(listener: ThreadListener, readOnly: boolean): Promise<DuckdbThread>;
  createScratch(): Promise<ScratchDatabase>;
  /** A text that changes when the database file does. Absent where there are no paths. */
  versionOf?(path: string): Promise<string>;
  /** The first bytes of a file, a character for each. */
  startOf?(path: string, length: number): Promise<string>;
}

type Awaitable<T> = T | Promise<T>;

/** The calls that DuckDB-wasm's async and blocking bindings share. Results are Arrow IPC. */
export interface Bindings {
  runQuery(connection: number, sql: string): Awaitable<Uint8Array>;
  createPrepared(connection: number, sql: string): Awaitable<number>;
  runPrepared(connection: number, statement: number, values: unknown[]): Awaitable<Uint8Array>;
  sendPrepared(connection: number, statement: number, values: unknown[]): Awaitable<Uint8Array>;
  fetchQueryResults(connection: number): Awaitable<Uint8Array | null>;
  closePrepared(connection: number, statement: number): Awaitable<void>;
}

export interface Link {
  bindings: Bindings;
  connection: number;
}

export interface DuckdbEngine extends Link {
  /** Opens a database, in memory unless there is a path, in place of the one before. */
  open(readOnlyPath?: string): Promise<void>;
  run(sql: string): Promise<Uint8Array>;
  /** Gives the columns of a result whose rows have the type `T`. */
  select<T extends unknown[]>(sql: string): Promise<{ [I in keyof T]: ArrayLike<T[I]> }>;
  /** Takes the bytes over. */
  insert(table: string, arrow: Uint8Array, options: { create: boolean; schema?: string }): Promise<void>;
  registerFile(name: string, handle: FileSystemFileHandle): Promise<void>;
  close(): Promise<void>;
}

interface Reply {
  requestId: number;
  type: string;
  data: unknown;
}

const NOTICES = new Set(['LOG', 'INSTANTIATE_PROGRESS', 'PROGRESS_UPDATE']);
const READ_ONLY_ACCESS = 2;
const OPFS_PROTOCOL = 3;

interface WorkerLine {
  wasm: string;
  /** Sends a message, and gives the data of its reply. */
  call<T>(type: string, data: unknown, transfer?: ArrayBuffer[]): Promise<T>;
  close(): Promise<void>;
}

async function startWorker(host: Host, readOnly: boolean): Promise<WorkerLine> {
  const pending = new Map<number, { resolve(data: unknown): void; reject(cause: unknown): void }>();
  let nextId = 1;
  let failure: unknown;

  function onMessage(message: unknown): void {
    const { requestId, type, data } = message as Reply;
    const request = pending.get(requestId);
    if (!request || NOTICES.has(type)) return;
    pending.delete(requestId);
    if (pending.size === 0) thread.setBusy?.(false);
    if (type === 'ERROR') request.reject(new Error((data as Error).message));
    else request.resolve(data);
  }

  function onFailure(cause: unknown): void {
    failure ??= cause;
    for (const { reject } of pending.values()) reject(failure);
    pending.clear();
  }

  function call<T>(type: string, data: unknown, transfer: ArrayBuffer[] = []): Promise<T> {
    return new Promise((resolve, reject) => {
      if (failure) throw failure;
      const messageId = nextId++;
      thread.post({ messageId, type, data }, transfer);
      thread.setBusy?.(true);
      pending.set(messageId, { resolve: resolve as (data: unknown) => void, reject });
    });
  }

  function close(): Promise<void> {
    onFailure(new Error('DuckDB has been closed'));
    return thread.terminate();
  }

  const thread = await host.spawn({ onMessage, onFailure }, readOnly);
  return { wasm: thread.wasm, call, close };
}

export async function startEngine(host: Host, memoryLimitMB: number, { readOnly = false } = {}): Promise<DuckdbEngine> {
  const { wasm, call, close } = await startWorker(host, readOnly);
  let started: Promise<void> | undefined;
  const engine: DuckdbEngine = {
    connection: 0,
    bindings: {
      runQuery: (...data) => call('RUN_QUERY', data),
      createPrepared: (...data) => call('CREATE_PREPARED', data),
      runPrepared: (...data) => call('RUN_PREPARED', data),
      sendPrepared: (...data) => call('SEND_PREPARED', data),
      fetchQueryResults: (connection) => call('FETCH_QUERY_RESULTS', connection),
      closePrepared: (...data) => call('CLOSE_PREPARED', data),
    },
    async open(path) {
      started ??= call('INSTANTIATE', [wasm, null]);
      await started;
      await call('OPEN', { useDirectIO: true, ...(path !== undefined && { path, accessMode: READ_ONLY_ACCESS }) });
      engine.connection = await call('CONNECT', null);
      await engine.run(`
        SET autoinstall_known_extensions = false;
        SET autoload_known_extensions = false;
        SET custom_extension_repository = 'data:,'; -- Some functions load an extension all the same.
        SET temp_directory = '';
        SET memory_limit = '${memoryLimitMB}MiB'`);
    },
    run: (sql) => call('RUN_QUERY', [engine.connection, sql]),
    select: async (sql) => columnsOf(await engine.run(sql)),
    insert: (name, arrow, settings) =>
      call(
        'INSERT_ARROW_FROM_IPC_STREAM',
        [engine.connection, arrow, { name, ...settings }],
        [arrow.buffer as ArrayBuffer],
      ),
    registerFile: (name, handle) => call('REGISTER_FILE_HANDLE', [name, handle, OPFS_PROTOCOL, true]),
    close,
  };
  return engine;
}
