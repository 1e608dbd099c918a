import * as v from 'valibot';
import { pacer } from '../../base/abort.ts';
import type { Origin } from '../../base/errors.ts';
import { fileNameOf } from '../../formats/file-names.ts';
import type { ByteSource } from '../../io/byte-source.ts';
import { filesOf, openBytes } from '../../io/files.ts';
import type { RangeFile } from '../../io/ranges.ts';
import { ReadBuffer } from '../../io/read-buffer.ts';
import type { Reference } from '../../job/schema.ts';
import { decodeText } from '../../kernel/cells.ts';
import { entryCount } from '../../kernel/entries.ts';
import { ENTRY_HEADER_BYTES, SEED_BYTES, SLOT_BYTES, TABLE, type TableHandle } from '../../kernel/generated.ts';
import { type Span, spanOf, startOf } from '../../kernel/kernel.ts';
import { normalizerOf } from '../../keys/normalizer.ts';
import { resolveRule } from '../../keys/rules.ts';
import type { LoadContext } from '../index.ts';
import {
  BLOCK_BYTES,
  badCacheFile,
  type CacheFileInfo,
  CHECKSUM_BYTES,
  FIRST_VERSION,
  HEADER_LENGTH_AT,
  type Header,
  headerSchema,
  INDEX_LAYOUT,
  infoOf,
  MAGIC,
  MAX_HEADER_BYTES,
  MOST_BYTES,
  PAGED_VERSION,
  PREAMBLE_BYTES,
  VERSION_AT,
} from './header.ts';
import type { Pages } from './paged/format.ts';

export interface CacheFileSource extends ByteSource {
  /** Where each call is a request, it asks for at least so many bytes. */
  read(wanted?: number): Promise<Uint8Array | undefined>;
  bytesRead: number;
  ranges?: RangeFile;
}

export interface OpenCacheFile {
  origin: Origin;
  header: Header;
  info: CacheFileInfo;
  /** Those of a paged file. */
  pages?: Pages;
  /** If it was opened to be read by ranges. */
  ranges?: RangeFile;
  /** Reads the rest. The table has an index only if the file's is of the present layout. */
  readTable(): Promise<{ table: TableHandle; isIndexed: boolean }>;
}

function parseHeader(bytes: Uint8Array, isPaged: boolean, origin: Origin): Header {
  try {
    const header = v.parse(headerSchema, JSON.parse(decodeText(bytes)));
    const keys = header.range ? [...header.keys, header.range.from, header.range.to] : header.keys;
    for (const { type, compare, format } of keys) normalizerOf(type, resolveRule(compare).switches, format);
    resolveRule(header.compare);
    const fitsVersion = isPaged ? header.pages : !header.pages && header.records.bytes <= MOST_BYTES;
    if (fitsVersion && keys.length > 0 && header.records.count * ENTRY_HEADER_BYTES <= header.records.bytes)
      return header;
  } catch {
    // The checksum held, so whatever is wrong was written that way.
  }
  throw badCacheFile('altered', origin);
}

/** Reads as far as the header. */
export async function openCacheFile(
  cacheFile: NonNullable<Reference['cacheFile']>,
  lookup: string | undefined,
  context: LoadContext,
  { timeoutSeconds, byRanges }: { timeoutSeconds?: number; byRanges?: boolean } = {},
): Promise<OpenCacheFile> {
  const { kernel, use, signal, onProgress } = context;
  const { call } = kernel;
  const location =
    typeof cacheFile === 'string' ? { file: cacheFile, timeoutSeconds } : { ...cacheFile, timeoutSeconds };
  const origin = { source: 'reference', lookup, file: fileNameOf(location) } as const;
  const source: CacheFileSource = byRanges
    ? await (await import('./paged/read.ts')).openByRanges(location, origin, context)
    : await openBytes(location, { files: filesOf(use), origin, signal });
  context.own(source);
  let wanted = 0;
  const buffer: ReadBuffer = new ReadBuffer(() => source.read(wanted - buffer.length), signal);
  const pace = pacer(signal, () =>
    onProgress?.({ source: 'reference', rows: 0, bytes: source.bytesRead, totalBytes: source.totalBytes }),
  );
  const check = (holds: boolean, problem: 'foreign' | 'newer' | 'cut' | 'altered' = 'altered'): void => {
    if (!holds) throw badCacheFile(problem, origin);
  };

  async function peek(length: number): Promise<Uint8Array> {
    wanted = length;
    while (buffer.length < length && !buffer.isLast) await buffer.pull();
    return buffer.peek().subarray(0, length);
  }

  /** Copies the next bytes into the kernel, whose memory must not grow meanwhile. */
  async function receive(span: Span): Promise<Span> {
    for (let rest = kernel.view(span); rest.length > 0; await pace()) {
      if (buffer.length === 0) {
        check(!buffer.isLast, 'cut');
        if (source.fill) {
          check(await source.fill(rest), 'cut');
          break;
        }
        await buffer.pull();
      }
      const count = Math.min(buffer.length, rest.length);
      buffer.copyTo(rest, 0, 0, count);
      buffer.drop(count);
      rest = rest.subarray(count);
    }
    return span;
  }

  /** Sums the next bytes and keeps none. */
  async function passOver(length: number): Promise<bigint> {
    let sum = 0n;
    for (let rest = length; rest > 0; rest -= BLOCK_BYTES) {
      const blockLength = Math.min(BLOCK_BYTES, rest);
      sum = call.checksum(await receive(spanOf(call.reserveMessage(blockLength), blockLength)), sum);
    }
    return sum;
  }

  /** Puts the next bytes at `start` and sums them. `accept` is given the bounds of each block in turn. */
  async function readPart(
    start: number,
    length: number,
    accept: (start: number, end: number) => void,
  ): Promise<bigint> {
    await receive(spanOf(start, length));
    let sum = 0n;
    for (let at = start; at < start + length; at += BLOCK_BYTES) {
      const end = Math.min(at + BLOCK_BYTES, start + length);
      sum = call.checksum(spanOf(at, end - at), sum);
      accept(at, end);
      await pace();
    }
    return sum;
  }

  async function expectChecksum(sum: bigint): Promise<void> {
    const stored = new Uint8Array(await peek(CHECKSUM_BYTES));
    check(stored.length === CHECKSUM_BYTES, 'cut');
    check(new DataView(stored.buffer).getBigInt64(0, true) === sum);
    buffer.drop(CHECKSUM_BYTES);
  }

  /** Gives false if the index is of another layout, and was only checked. */
  async function readIndex(table: TableHandle, { records, index }: Header): Promise<boolean> {
    if (index.layout !== INDEX_LAYOUT) {
      await expectChecksum(await passOver(index.bytes));
      return false;
    }
    check(index.bytes === (2 * records.count + 1) * SLOT_BYTES && index.seed?.length === SEED_BYTES);
    kernel.view(call.seedOf(table)).set(index.seed ?? []);
    call.beginSlots(table);
    const slots = startOf(call.slotsOf(table));
    await expectChecksum(await readPart(slots, index.bytes, (start, end) => call.acceptSlots(table, start, end)));
    check(Boolean(call.isBalanced()));
    return true;
  }

  async function readTable(header: Header): ReturnType<OpenCacheFile['readTable']> {
    const { count, bytes } = header.records;
    const table = call.newTable();
    const start = call.beginRecords(table, bytes, count) >>> 0;
    let acceptedEnd = start;
    function accept(_: number, end: number): void {
      acceptedEnd = call.acceptRecords(table, end, count) >>> 0;
    }
    await expectChecksum(await readPart(start, bytes, accept));
    check(acceptedEnd === start + bytes && entryCount(kernel, table) === count);
    const isIndexed = await readIndex(table, header);
    check((await peek(1)).length === 0);
    call.endImage(table, isIndexed ? header.duplicateKeys : 0);
    kernel.write(TABLE, table, { hasMarks: version > FIRST_VERSION });
    await source.close();
    return { table, isIndexed };
  }

  async function take(length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(await peek(length));
    check(bytes.length === length, 'cut');
    buffer.drop(length);
    await pace();
    return bytes;
  }

  async function openPaged(json: Uint8Array, directory: Uint8Array): Promise<OpenCacheFile> {
    const { parsePages, readAllPages } = await import('./paged/read.ts');
    const header = parseHeader(json, true, origin);
    const pages = parsePages(header, directory, headBytes, origin);
    const info = infoOf(version, header, headerBytes);
    check((source.totalBytes ?? Infinity) >= info.fileBytes, 'cut');
    check((source.totalBytes ?? 0) <= info.fileBytes);
    async function readTable(): ReturnType<OpenCacheFile['readTable']> {
      const table = await readAllPages(kernel, header, pages, origin, take);
      check((await peek(1)).length === 0);
      await source.close();
      return { table, isIndexed: false };
    }
    return { origin, header, info, pages, ranges: source.ranges, readTable };
  }

  const preamble = new Uint8Array(await peek(PREAMBLE_BYTES));
  check(preamble.length > 0 && preamble.subarray(0, MAGIC.length).every((byte, at) => byte === MAGIC[at]), 'foreign');
  check(preamble.length === PREAMBLE_BYTES, 'cut');
  const [version, headerBytes] = [VERSION_AT, HEADER_LENGTH_AT].map((at) =>
    new DataView(preamble.buffer).getUint32(at, true),
  );
  check(version <= PAGED_VERSION, 'newer');
  check(version > 0 && headerBytes <= MAX_HEADER_BYTES);
  const headBytes = PREAMBLE_BYTES + headerBytes + CHECKSUM_BYTES;
  const text = new Uint8Array((await peek(headBytes)).subarray(PREAMBLE_BYTES, PREAMBLE_BYTES + headerBytes));
  await expectChecksum(await passOver(PREAMBLE_BYTES + headerBytes));
  if (version === PAGED_VERSION)
    return openPaged(text.subarray(0, text.indexOf(0)), text.subarray(text.indexOf(0) + 1));
  const header = parseHeader(text, false, origin);
  const info = infoOf(version, header, headerBytes);
  check((source.totalBytes ?? Infinity) >= info.fileBytes, 'cut');
  return { origin, header, info, readTable: () => readTable(header) };
}
