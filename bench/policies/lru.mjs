/** How many keys a least-recently-used cache of `capacity` entries has to ask for. Batches are Maps by key number. */
export function lruQueries(batches, keyCount, capacity) {
  // A ring through all cached keys, from the oldest to the newest, closed by `head`.
  const head = keyCount;
  const newer = new Int32Array(keyCount + 1).fill(head);
  const older = new Int32Array(keyCount + 1).fill(head);
  const cached = new Set();
  const unlink = (key) => {
    newer[older[key]] = newer[key];
    older[newer[key]] = older[key];
  };

  let queries = 0;
  for (const batch of batches) {
    for (const key of batch.keys()) {
      if (cached.has(key)) unlink(key);
      else queries++;
      cached.add(key);
      older[key] = older[head];
      newer[key] = head;
      newer[older[head]] = key;
      older[head] = key;
    }
    while (cached.size > capacity) {
      cached.delete(newer[head]);
      unlink(newer[head]);
    }
  }
  return queries;
}
