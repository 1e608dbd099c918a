// Many tables hold no reference rows. They only map a key to one word: a count, or the address of something. Their
// entries have no line, so that word takes its place in the header, and costs no memory. These are its typed views.
import { Entry } from './entry';

function wordOf(entry: Entry): usize {
  return changetype<usize>(entry) + offsetof<Entry>('line');
}

/** It is 0 in a new entry. */
export function countOf(entry: Entry): u32 {
  return load<u32>(wordOf(entry));
}

export function setCount(entry: Entry, count: u32): void {
  store<u32>(wordOf(entry), count);
}

/** Adds one, and gives the count from before. */
export function countOnce(entry: Entry): u32 {
  const before = countOf(entry);
  setCount(entry, before + 1);
  return before;
}

/** It is null in a new entry. */
export function linkOf<Target>(entry: Entry): Target {
  return changetype<Target>(load<usize>(wordOf(entry)));
}

export function setLink<Target>(entry: Entry, target: Target): void {
  store<usize>(wordOf(entry), changetype<usize>(target));
}

/** For the host, which links entries to entries. */
export function linkedEntry(entry: Entry): Entry | null {
  return linkOf<Entry | null>(entry);
}

export function linkEntry(entry: Entry, target: Entry | null): void {
  setLink<Entry | null>(entry, target);
}
