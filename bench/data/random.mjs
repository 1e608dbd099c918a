/** A seeded generator of numbers from 0 up to 1: a Weyl sequence through MurmurHash3's finaliser. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

export const below = (limit, random) => Math.floor(random() * limit);

export const pick = (choices, random) => choices[below(choices.length, random)];

/** A rank from 0 up to `count`, after Zipf's law: the key of rank r is asked for in proportion to about 1 / (r + 1). */
export const skewed = (count, random) => Math.floor((count + 1) ** random()) - 1;

const LARGE_PRIME = 15_485_863;

/** Visits each number below `count` once as `position` does, far from in order. */
export const scatter = (position, count) => (position * LARGE_PRIME) % count;
