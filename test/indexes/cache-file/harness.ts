// Takes paged cache files apart and puts them together, by docs/cache-files.md.
import { buildCacheFile } from '../../../src/index.ts';
import { createKernel } from '../../../src/kernel/kernel.ts';
import { collector } from '../../harness.ts';

const kernel = await createKernel();
const sumOf = (bytes, seed) => Buffer.from(BigInt64Array.of(kernel.call.checksum(kernel.send(bytes), seed)).buffer);

export async function buildPaged(data, lookup = {}) {
  const file = collector();
  await buildCacheFile({ reference: { data }, on: ['sku'], ...lookup }, file.stream, { paged: true });
  return file.bytes();
}

export function splitPaged(bytes) {
  const [headerEnd, headEnd] = [bytes.indexOf(0, 16), 16 + bytes.readUint32LE(12)];
  const header = JSON.parse(bytes.subarray(16, headerEnd));
  const pages = [];
  for (let at = headerEnd + 1, start = headEnd + 8; at < headEnd; at += 8) {
    const end = start + bytes.readUint32LE(at + 4);
    pages.push({ lastHash: bytes.readUint32LE(at), records: bytes.subarray(start, end - 8) });
    start = end;
  }
  return { preamble: bytes.subarray(0, 16), header, seed: header.pages.seed, pages };
}

/** A file whose checksums hold. A page with a length and no records is only listed. */
export function joinPaged({ preamble, header, seed, pages }) {
  const directory = Uint32Array.from(
    pages.flatMap(({ lastHash, records, length }) => [lastHash, length ?? records.length + 8]),
  );
  const head = Buffer.concat([preamble, Buffer.from(`${JSON.stringify(header)}\0`), Buffer.from(directory.buffer)]);
  head.writeUint32LE(head.length - 16, 12);
  const stored = pages.flatMap(({ records }, at) =>
    records ? [records, sumOf(records, (BigInt(seed) << 32n) + BigInt(at))] : [],
  );
  return Buffer.concat([head, sumOf(head, 0n), ...stored]);
}
