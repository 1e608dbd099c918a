function push(heap, value) {
  let at = heap.length;
  for (; at > 0 && heap[(at - 1) >> 1] < value; at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
  heap[at] = value;
}

function popLargest(heap) {
  const largest = heap[0];
  const value = heap.pop();
  if (heap.length === 0) return largest;
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (heap[child + 1] > heap[child]) child++;
    if (heap[child] <= value) break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = value;
  return largest;
}

/** The fewest keys that any cache has to ask for (Belady): after each batch, keep those that are needed soonest. */
export function optimumQueries(batches, keyCount, capacity) {
  const seenIn = new Int32Array(keyCount).fill(-1);
  const nextUses = batches.map(() => []);
  batches.forEach((batch, number) => {
    for (const key of batch.keys()) {
      if (seenIn[key] >= 0) nextUses[seenIn[key]].push(number);
      seenIn[key] = number;
    }
  });

  const keptFor = new Int32Array(batches.length);
  const heap = [];
  let kept = 0;
  let queries = 0;
  batches.forEach((batch, number) => {
    queries += batch.size - keptFor[number];
    kept -= keptFor[number];
    for (const next of nextUses[number]) {
      push(heap, next);
      keptFor[next]++;
      kept++;
    }
    for (; kept > capacity; kept--) keptFor[popLargest(heap)]--;
  });
  return queries;
}
