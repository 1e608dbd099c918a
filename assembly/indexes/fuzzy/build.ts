// The fuzzy index: for each gram, the distinct keys that have it. It stands on a hash table of the rows, whose key is
// the equal keys and then the fuzzy ones, so an equal text is found at once and repeated keys are one candidate.
//
// Keys are numbered by group (their equal keys) and then in reference order, so a group is a stretch of each posting
// list.
import { CELL_MARK } from '../../constants';
import { Buffer } from '../../memory/buffer';
import { allocate, allocateZeroed, release, shrink } from '../../memory/heap';
import { Bytes, endOf, Span, spanBetween, startOf, VECTOR_BYTES } from '../../memory/span';
import { Entry } from '../entry';
import { findEntry, findOrAddEntry, freeTable, newTable, Table } from '../table';
import { Grams, hashAt, hashGrams } from './grams';
import { readText } from './read';
import { MOST_TEXT_BYTES, Text } from './text';

const KEY_BYTES: u32 = 8;

@unmanaged
export class KeyGroup {
  first: u32;
  count: u32;
  numbered: u32;
}

@unmanaged
class Key {
  entry: Entry;
  textOffset: u32;
}

/** What a search touches of each key, kept small for the CPU's cache. */
@unmanaged
export class Tally {
  /** Zero between searches. */
  sum: f32;
  /** One over the length of the key's vector of gram weights. */
  scale: f32;
}

/** It extends the table of grams. The host sets the fields up to `mostRows`, and the build sets the rest. */
@unmanaged
export class Fuzzy extends Grams {
  rows: Table;
  repeats: Table | null;
  /** Input keys, each linked to the entry that it was settled on, or to none. */
  decisions: Table | null;
  equalCells: u32;
  fuzzyCells: u32;
  /** In thousandths. `minSimilarities` has a word for the whole, and then one for each key. */
  minConfidence: u32;
  minSimilarities: usize;
  mostKeys: u32;
  mostRows: u32;

  groups: Table;
  keyCount: u32;
  keys: usize;
  tallies: usize;
  texts: Buffer;
  postings: usize;
  /** One over the logarithm of the number of keys. The fewer they are, the less a word's rarity among them says. */
  smallness: f32;
  totalBytes: f64;

  @inline key(number: u32): Key {
    return changetype<Key>(this.keys + number * KEY_BYTES);
  }

  @inline tally(number: u32): Tally {
    return changetype<Tally>(this.tallies + number * KEY_BYTES);
  }

  @inline text(number: u32): Text {
    return changetype<Text>(this.texts.start + this.key(number).textOffset);
  }

  /** Of a packed key, the cells that are fuzzy. */
  fuzzyPart(key: Span): Span {
    let mark = startOf(key);
    for (let cell: u32 = 0; cell < this.equalCells; cell++) mark = Bytes.find(mark + 1, endOf(key), CELL_MARK);
    return spanBetween(mark, endOf(key));
  }

  equalPart(key: Span): Span {
    return spanBetween(startOf(key), startOf(this.fuzzyPart(key)));
  }

  /** Call it after `hashGrams`. A word that no key has counts as the rarest. */
  weighWords(text: Text): void {
    for (let nth: u32 = 0; nth < text.wordCount; nth++) {
      const gram = this.find(hashAt(nth));
      if (gram.hash) text.word(nth).weight *= gram.weight;
    }
  }
}

function groupOf(fuzzy: Fuzzy, entry: Entry): KeyGroup {
  return changetype<KeyGroup>(
    findOrAddEntry(fuzzy.groups, fuzzy.equalPart(entry.key), offsetof<KeyGroup>(), 0).valuesStart,
  );
}

function isWinner(fuzzy: Fuzzy, entry: Entry): bool {
  return !entry.isDuplicate || findEntry(fuzzy.rows, entry.key) === entry;
}

/**
 * The first step of a build. The host then calls `countGrams` for each key, `placePostings`, and `postGrams` for each.
 */
export function numberKeys(fuzzy: Fuzzy): u32 {
  fuzzy.groups = newTable();
  fuzzy.texts = changetype<Buffer>(allocateZeroed(offsetof<Buffer>()));
  fuzzy.reserve();
  for (let entry = fuzzy.rows.first; entry; entry = entry!.next) {
    if (isWinner(fuzzy, entry)) groupOf(fuzzy, entry).count++;
  }
  for (let entry = fuzzy.groups.first; entry; entry = entry!.next) {
    const group = changetype<KeyGroup>(entry.valuesStart);
    group.first = fuzzy.keyCount;
    fuzzy.keyCount += group.count;
  }
  fuzzy.keys = allocate(fuzzy.keyCount * KEY_BYTES);
  fuzzy.tallies = allocateZeroed(fuzzy.keyCount * KEY_BYTES);
  for (let entry = fuzzy.rows.first; entry; entry = entry!.next) {
    if (!isWinner(fuzzy, entry)) continue;
    const group = groupOf(fuzzy, entry);
    fuzzy.key(group.first + group.numbered++).entry = entry;
  }
  return fuzzy.keyCount;
}

export function countGrams(fuzzy: Fuzzy, number: u32): void {
  const key = fuzzy.key(number);
  const text = readText(fuzzy.texts.reserve(MOST_TEXT_BYTES), fuzzy.fuzzyPart(key.entry.key), fuzzy.fuzzyCells);
  key.textOffset = fuzzy.texts.length;
  fuzzy.texts.end += text.bytes;
  fuzzy.reserve();
  for (let nth: u32 = 0, count = hashGrams(text); nth < count; nth++) {
    const gram = fuzzy.find(hashAt(nth));
    fuzzy.count += <u32>(gram.hash === 0);
    gram.hash = hashAt(nth);
    // Until the postings are placed, `end` is the last key that was counted.
    gram.count += <u32>(gram.end !== number + 1);
    gram.end = number + 1;
  }
}

/**
 * A key that has a gram twice is posted once, which is found by a look at the posting before. So that the first posting
 * has one before it too, each list starts with a number that no key has.
 */
export function placePostings(fuzzy: Fuzzy): void {
  fuzzy.smallness = 1 / Mathf.log(<f32>fuzzy.keyCount + 2);
  let length: u32 = 0;
  for (let slot: u32 = 0; slot < fuzzy.capacity; slot++) {
    const gram = fuzzy.at(slot);
    if (!gram.hash) continue;
    gram.weight = 1 - Mathf.log(<f32>gram.count + 0.5) * fuzzy.smallness;
    gram.end = length + 1;
    length += gram.count + 1;
  }
  const texts = fuzzy.texts;
  if (texts.start) shrink(texts.start, texts.length + VECTOR_BYTES);
  fuzzy.postings = allocate(<usize>min<u64>(<u64>length * 4, u32.MAX_VALUE));
  memory.fill(fuzzy.postings, 0xff, length * 4);
  fuzzy.totalBytes = <f64>length * 4 + fuzzy.bytes + texts.length + 2 * KEY_BYTES * fuzzy.keyCount + fuzzy.groups.bytes;
}

export function postGrams(fuzzy: Fuzzy, number: u32): void {
  const text = fuzzy.text(number);
  let squares: f32 = 0;
  for (let nth: u32 = 0, count = hashGrams(text); nth < count; nth++) {
    const gram = fuzzy.find(hashAt(nth));
    const place = fuzzy.postings + gram.end * 4;
    if (load<u32>(place - 4) === number) continue;
    store<u32>(place, number);
    gram.end++;
    squares += gram.weight * gram.weight;
  }
  fuzzy.tally(number).scale = 1 / sqrt(squares);
  fuzzy.weighWords(text);
}

export function releaseFuzzy(fuzzy: Fuzzy): void {
  freeTable(fuzzy.groups);
  fuzzy.texts.release();
  release(changetype<usize>(fuzzy.texts));
  release(fuzzy.keys);
  release(fuzzy.tallies);
  release(fuzzy.postings);
  release(fuzzy.slots);
}
