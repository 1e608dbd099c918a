import { defineConfig } from 'vitest/config';
import { skipReporter } from './test/programs.ts';

/** What needs no browser, server, database or other process, and so can run on each save. */
const FAST = [
  'test/{cases,layers}.test.ts',
  'test/{api,base,job,variants,web}/**/*.test.ts',
  'test/exec/{key-counts,near-misses}.test.ts',
  'test/formats/{choose-header,columnar,csv,format,json,parquet,xlsx}.test.ts',
  'test/formats/csv/*.test.ts',
  'test/indexes/{cache-file,full,terms}.test.ts',
  'test/indexes/on-demand/*.test.ts',
  'test/io/byte-source.gzip.test.ts',
  'test/properties/{format-pairs,kernel,key-types}.test.ts',
  'test/adapters/edge/{index,versions}.test.ts',
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'fast' ? FAST : ['test/**/*.test.ts'],
    reporters: ['default', skipReporter()],
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
}));
