// The codecs other than Snappy. Those of hyparquet-compressors come from their own files, since its index compiles
// WebAssembly from bytes as it loads, which Cloudflare Workers forbids.
import type { Compressors } from 'hyparquet';
import { decompressBrotli } from 'hyparquet-compressors/src/brotli.js';
import { decompressLz4, decompressLz4Raw } from 'hyparquet-compressors/src/lz4.js';
import type { Origin } from '../../base/errors.ts';
import { inflateWhole } from '../../io/inflate-members.ts';
import { zstdDecoder } from '../columnar/zstd.ts';

/** For pages that expand to at most `mostBytes`. */
export async function compressorsFor(mostBytes: number, origin: Origin): Promise<Compressors> {
  return {
    GZIP: inflateWhole,
    BROTLI: decompressBrotli,
    LZ4: decompressLz4,
    LZ4_RAW: decompressLz4Raw,
    ZSTD: await zstdDecoder(mostBytes, origin),
  };
}
