import type { Answer, OnDemandCache, Query } from '../../../src/indexes/on-demand/cache.ts';

export const encode = (text: string) => new TextEncoder().encode(text);
export const decode = (bytes: Answer) => bytes && new TextDecoder().decode(bytes);

/** A query over a function from key to value, which records what it is asked. */
export function sourceOf(find: (key: string) => string | undefined) {
  const asked: string[][] = [];
  const query: Query = async (keys) => {
    const texts = keys.map((key) => decode(key) as string);
    asked.push(texts);
    return texts.map(find).map((value) => (value === undefined ? undefined : encode(value)));
  };
  return { asked, query };
}

/** A query that settles only when the test says so, whatever its signal does. A key's value is its capitals. */
export function heldSource() {
  const calls: { keys: string[]; answer: () => void; fail: (error: Error) => void }[] = [];
  const query: Query = (bytes) =>
    new Promise((resolve, fail) => {
      const keys = bytes.map((key) => decode(key) as string);
      calls.push({ keys, answer: () => resolve(keys.map((key) => encode(key.toUpperCase()))), fail });
    });
  return { calls, query };
}

/** A run whose `ask` takes the key of each row of a batch, and gives each row's value. */
export function startRun(cache: OnDemandCache) {
  const stats = { cacheHits: 0, missCacheHits: 0, keysQueried: 0, queries: 0, evictions: 0 };
  const controller = new AbortController();
  const resolve = cache.begin(stats);
  let line = 0;

  async function ask(rows: string[]) {
    const wanted = new Map<string, { key: Uint8Array; rows: number; lastLine: number }>();
    for (const row of rows)
      wanted.set(row, { key: encode(row), rows: (wanted.get(row)?.rows ?? 0) + 1, lastLine: ++line });
    const answers = await resolve([...wanted.values()], controller.signal);
    const byKey = new Map([...wanted.keys()].map((key, at) => [key, decode(answers[at])]));
    return rows.map((row) => byKey.get(row));
  }
  return { ask, stats, signal: controller.signal, abort: () => controller.abort(new Error('stopped')) };
}
