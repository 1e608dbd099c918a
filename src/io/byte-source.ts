import { advice, option } from '../base/advice.ts';
import { invalidJob, nameOf, type Origin, RowmatchError, wrapError } from '../base/errors.ts';
import { encodeText } from '../kernel/cells.ts';
import type { RangeFile } from './ranges.ts';
import { concatenated } from './read-buffer.ts';
import type { Target } from './request.ts';
import type { Sink } from './sink.ts';

export interface ByteSource {
  /** The next chunk, which is valid only until the call after it; undefined at the end. */
  read(): Promise<Uint8Array | undefined>;
  /** Where the source is a file: puts the next bytes straight into `target`, and gives false if there are too few. */
  fill?(target: Uint8Array): Promise<boolean>;
  /** Where the source has `totalBytes` and can be read in any order: those bytes, which the caller may keep. */
  readAt?(offset: number, length: number): Promise<Uint8Array>;
  /** Also ends a read that is waiting. */
  close(): Promise<void>;
  totalBytes?: number;
  /** It came with a Content-Encoding, or perhaps did, so the gzip that its name promises may be undone already. */
  mayBeInflated?: boolean;
}

/** Content given in code. A string is the content itself, never an address. */
export type Data = string | Blob | ArrayBuffer | ArrayBufferView | ReadableStream<Uint8Array> | Response | object[];

/** Space outside memory for a build's passing data. It is called for each few KB, so it does not wait. */
export interface Scratch {
  /** Gives their offset. */
  append(bytes: Uint8Array): number;
  /** Fills `target` with what one or more whole appends wrote. */
  read(offset: number, target: Uint8Array): void;
  close(): Promise<void>;
}

/** A file system, where the runtime has one. */
export interface Files {
  exists(path: string): Promise<boolean>;
  open(path: string): Promise<ByteSource>;
  create(path: string): Promise<Sink>;
  /** The paths that an entry of `files` stands for, in order. Without it, there are no globs. */
  list?(glob: string): Promise<string[]>;
  /** The same for every name of one file. A pipe, which can be read only once, has none. */
  identify?(path: string): Promise<string | undefined>;
  /** Where opening a file would start to download it. */
  openRanges?(path: string): RangeFile;
  scratch?(): Scratch;
  /** Where `fetch` does not notice a gzip reply that is cut: asks again, and inflates the reply strictly. */
  openGzipReply?(target: Target, signal: AbortSignal): Promise<ByteSource | undefined>;
}

export type ByteData = Exclude<Data, object[]>;

/** So that a large buffer is converted, and progress is shown, a piece at a time. */
const PIECE_BYTES = 1 << 20;
/** As for a database server: a report may take minutes to start. */
const URL_TIMEOUT_SECONDS = 300;

function fromBytes(bytes: Uint8Array): ByteSource {
  let at = 0;
  return {
    totalBytes: bytes.length,
    async read() {
      at += PIECE_BYTES;
      return at - PIECE_BYTES < bytes.length ? bytes.subarray(at - PIECE_BYTES, at) : undefined;
    },
    readAt: async (offset, length) => bytes.subarray(offset, offset + length),
    async close() {},
  };
}

/** Reads into one buffer again and again, where the stream allows it. */
export function fromByteStream(stream: ReadableStream<Uint8Array>, readBytes: number): ByteSource {
  let reader: ReadableStreamBYOBReader;
  try {
    reader = stream.getReader({ mode: 'byob' });
  } catch {
    // Only a byte stream takes a buffer, and Safari's files give none.
    return fromStream(stream);
  }
  let buffer = new ArrayBuffer(readBytes);
  return {
    async read() {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (value) buffer = value.buffer;
      return done ? undefined : value;
    },
    close: async () => void reader.cancel().catch(() => {}),
  };
}

function fromBlob(blob: Blob): ByteSource {
  let stream: ByteSource | undefined;
  return {
    totalBytes: blob.size,
    read() {
      // In a browser's worker, a reused buffer costs a third less than new chunks.
      stream ??=
        'FileReaderSync' in globalThis ? fromByteStream(blob.stream(), PIECE_BYTES) : fromStream(blob.stream());
      return stream.read();
    },
    readAt: async (offset, length) => new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer()),
    close: async () => stream?.close(),
  };
}

export function fromStream(stream: ReadableStream<Uint8Array>, totalBytes?: number): ByteSource {
  const reader = stream.getReader();
  return {
    totalBytes,
    async read() {
      const { value } = await reader.read();
      if (value === undefined || ArrayBuffer.isView(value)) return value;
      throw invalidJob(
        advice`A stream given as ${option('data')} must carry bytes. Pipe text through a TextEncoderStream.`,
      );
    },
    // Not awaited: cancelling one branch of a tee waits for the other.
    close: async () => void reader.cancel().catch(() => {}),
  };
}

export function fromData(data: ByteData): ByteSource {
  if (typeof data === 'string') return fromBytes(encodeText(data));
  if (data instanceof Blob) return fromBlob(data);
  if (data instanceof ReadableStream) return fromStream(data);
  if (data instanceof ArrayBuffer) return fromBytes(new Uint8Array(data));
  if (ArrayBuffer.isView(data)) return fromBytes(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  if (!data.ok) throw new Error(`the server answered with status ${data.status}`);
  return { ...(data.body ? fromStream(data.body) : fromBytes(new Uint8Array(0))), mayBeInflated: mayBeEncoded(data) };
}

/** Across origins, a browser hides whether a reply was compressed. */
export const mayBeEncoded = ({ headers, type }: Response): boolean =>
  type === 'cors' || headers.has('content-encoding');

/** Copies of the chunks, for a reader that keeps them. */
export async function* chunksOf(source: ByteSource): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  for (let chunk = await source.read(); chunk; chunk = await source.read()) yield new Uint8Array(chunk);
}

export function filesOf(use: { files?: Files }[]): Files | undefined {
  return use.find((plugin) => plugin.files)?.files;
}

export function requireFiles(files: Files | undefined, path: string): Files {
  if (files) return files;
  throw invalidJob(
    advice`The path ${path} can be used only through rowmatch/node. Here, pass a stream or ${option('data')}.`,
    { file: path },
  );
}

/** Every failure, now or in a later read, is an `io_failed` that names the file. */
export async function openBytes(
  {
    file,
    url,
    data,
    timeoutSeconds = URL_TIMEOUT_SECONDS,
  }: { file?: string; url?: string; data?: Data; timeoutSeconds?: number },
  { files, origin, signal }: { files?: Files; origin: Origin; signal: AbortSignal },
): Promise<ByteSource & { bytesRead: number }> {
  const fail = (cause: unknown): never => {
    throw wrapError(cause, 'io_failed', `Cannot read ${nameOf(origin)}`, origin);
  };
  if ([file, url, data].filter((place) => place !== undefined).length !== 1) {
    throw new RowmatchError('invalid_job', `Give exactly one of file, url and data for ${nameOf(origin)}.`, origin);
  }
  async function open(): Promise<ByteSource> {
    if (file) return requireFiles(files, file).open(file);
    if (!url) return fromData(data as ByteData);
    return (await import('./url-source.ts')).openUrl(url, timeoutSeconds, fromData, { signal, files });
  }
  const source = await open().catch(fail);
  const { fill, readAt } = source;
  const counting = {
    ...source,
    bytesRead: 0,
    fill:
      fill &&
      ((target: Uint8Array): Promise<boolean> => {
        counting.bytesRead += target.length;
        return fill(target).catch(fail);
      }),
    readAt:
      readAt &&
      ((offset: number, length: number): Promise<Uint8Array> => {
        counting.bytesRead = Math.min(counting.bytesRead + length, source.totalBytes ?? Infinity);
        return readAt(offset, length).catch(fail);
      }),
    async read(): Promise<Uint8Array | undefined> {
      const chunk = await source.read().catch(fail);
      counting.bytesRead += chunk?.length ?? 0;
      return chunk;
    },
  };
  return counting;
}

/** Gives the content of gzip chunks. */
export type Inflater = (source: ByteSource) => AsyncGenerator<Uint8Array, undefined>;

/** Imported on first use, so that a job without gzip does not pay for it. */
async function* portableInflater(source: ByteSource): AsyncGenerator<Uint8Array, undefined> {
  yield* (await import('./inflate-members.ts')).inflateMembers(source);
}

const GZIP_MAGIC = [0x1f, 0x8b];

async function* inflateIfGzip(source: ByteSource, inflate: Inflater): AsyncGenerator<Uint8Array, undefined> {
  let start: Uint8Array | undefined = new Uint8Array(0);
  while (start.length < GZIP_MAGIC.length) {
    const chunk = await source.read();
    if (!chunk) break;
    start = concatenated([start, chunk]);
  }
  const isGzip = GZIP_MAGIC.every((byte, at) => start?.[at] === byte);
  async function read(): Promise<Uint8Array | undefined> {
    const first = start;
    start = undefined;
    return first?.length ? first : source.read();
  }
  if (isGzip) yield* inflate({ read, close: source.close });
  else for (let chunk = await read(); chunk; chunk = await read()) yield chunk;
}

export function gunzip(source: ByteSource, inflate: Inflater = portableInflater): ByteSource {
  const chunks = source.mayBeInflated ? inflateIfGzip(source, inflate) : inflate(source);
  return {
    read: async () => (await chunks.next()).value,
    close() {
      // Not awaited: it queues behind a read that may be stuck.
      chunks.return(undefined).catch(() => {});
      return source.close();
    },
  };
}
