import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createLookup } from '../src/index.ts';

export const STOCK = 'sku,bin\nK1,north\nK2,south\n';

/** A stream to write to, and what was written. */
export function collector() {
  const chunks = [];
  return {
    stream: new WritableStream({ write: (chunk) => void chunks.push(chunk) }),
    bytes: () => Buffer.concat(chunks),
    text: () => Buffer.concat(chunks).toString(),
  };
}

const asFile = (file) => (typeof file === 'string' || file instanceof Uint8Array ? { data: file } : file);

/** Runs one input through lookups that default to STOCK on sku, keeping misses. */
export async function runText(input, lookups = {}, { output, use, ...options } = {}) {
  const lookup = await createLookup(
    [lookups].flat().map(({ reference = STOCK, ...rest }) => ({
      on: ['sku'],
      noMatch: 'ignore',
      ...rest,
      reference: asFile(reference),
    })),
    { use },
  );
  const [match, noMatch, error] = [collector(), collector(), collector()];
  try {
    const streams = { match: match.stream, noMatch: noMatch.stream, error: error.stream };
    const report = await lookup.run(asFile(input), { ...options, output: { ...streams, ...output } });
    return { match: match.text(), noMatch: noMatch.text(), error: error.text(), report };
  } finally {
    await lookup.close();
  }
}

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('expected a failure')),
    (error) => error,
  );

/** A folder with these files, removed after the test. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'rowmatch-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);
  for (const [name, content] of Object.entries(files)) writeFileSync(path(name), content);
  return { folder, path, read: (name) => readFileSync(path(name), 'utf8') };
}
