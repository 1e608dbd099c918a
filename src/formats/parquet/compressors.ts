// The codecs other than Snappy. Each is imported from its own file, since the library's index compiles WebAssembly
// from bytes as it loads, which Cloudflare Workers forbids.
import type { Compressors } from 'hyparquet';
import { decompressBrotli } from 'hyparquet-compressors/src/brotli.js';
import { gunzip } from 'hyparquet-compressors/src/gzip.js';
import { decompressLz4, decompressLz4Raw } from 'hyparquet-compressors/src/lz4.js';
import type { Origin } from '../../base/errors.ts';
import { zstdDecoder } from '../columnar/zstd.ts';

/** For pages that expand to at most `mostBytes`. */
export async function compressorsFor(mostBytes: number, origin: Origin): Promise<Compressors> {
  return {
    GZIP: (bytes, size) => gunzip(bytes, new Uint8Array(size)),
    BROTLI: decompressBrotli,
    LZ4: decompressLz4,
    LZ4_RAW: decompressLz4Raw,
    ZSTD: await zstdDecoder(mostBytes, origin),
  };
}
