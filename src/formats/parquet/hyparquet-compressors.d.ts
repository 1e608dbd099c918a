// The library has types only for its index.
declare module 'hyparquet-compressors/src/*' {
  export { decompressBrotli, decompressLz4, decompressLz4Raw } from 'hyparquet-compressors';
}
