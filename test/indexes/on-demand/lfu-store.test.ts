import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createStore } from '../../../src/indexes/on-demand/lfu-store.ts';
import { decode, encode } from './harness.ts';

test('whatever the hashes, sizes and times, a key gives its own fresh values or nothing', () => {
  const step = fc.record({
    id: fc.nat(60),
    length: fc.oneof({ arbitrary: fc.nat(8), weight: 9 }, { arbitrary: fc.nat(3000), weight: 1 }),
    uses: fc.integer({ min: 1, max: 20 }),
  });
  const budgets = fc.oneof(fc.nat(200), fc.nat(12_000));
  const steps = fc.array(step, { maxLength: 400, size: 'max' });
  const ttls = fc.constantFrom(Infinity, 3, 100);
  const property = fc.property(budgets, ttls, fc.constantFrom(1, 3, 1000), steps, (budget, ttl, hashes, steps) => {
    const store = createStore(budget, ttl);
    const added = new Map<number, { value: string; at: number }>();
    steps.forEach(({ id, length, uses }, now) => {
      const key = encode(String(id));
      store.age();
      const found = decode(store.get(key, id % hashes, uses, now));
      if (found === undefined) {
        const value = `${now}`.padEnd(length, '.');
        store.add(key, id % hashes, encode(value), uses, now);
        added.set(id, { value, at: now });
      } else {
        expect(found).toBe(added.get(id)?.value);
        expect(now - (added.get(id)?.at as number)).toBeLessThan(ttl);
      }
      expect(store.bytes).toBeLessThanOrEqual(budget);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('a key that keeps expiring does not make the store grow', () => {
  const store = createStore(1e6, 1);
  const key = encode('K1');
  for (let now = 0; now < 10_000; now++) {
    expect(store.get(key, 7, 1, now)).toBeUndefined();
    expect(store.add(key, 7, key, 1, now)).toBe(0);
  }
  expect(store.bytes).toBe(4096);
});
