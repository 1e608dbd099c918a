// Finds the keys that share the most weight of grams with a text. It walks the lists of the rarest grams first and
// stops at a budget, so a search takes bounded time however large the reference is, and however alike its rows are.
import { MAX_FUZZY_MATCHES } from '../../constants';
import { Buffer } from '../../memory/buffer';
import { Fuzzy, KeyGroup } from './build';
import { Gram, Grams, hashAt, hashGrams, MOST_GRAMS } from './grams';
import { Text } from './text';

/** The postings that a search may walk: this many, or for a large group so many for the square root of its size. */
const LEAST_BUDGET: u32 = 3000;
const BUDGET_FOR_ROOT: f32 = 12;
const LIST_BYTES: u32 = 16;

const LISTS = memory.data(MOST_GRAMS * LIST_BYTES, 16);
/**
 * The best candidates so far, best first. Each is one integer, with its score above its key's number. The number is
 * inverted, so that the earlier key wins a tie.
 */
const BEST = memory.data(MAX_FUZZY_MATCHES * 8, 8);
const touched = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
/** The grams of the text that is searched for, with their weights squared. */
const own = changetype<Grams>(memory.data(offsetof<Grams>(), 16));
/** The addresses of its slots that are taken. */
const ownSlots = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));
let ownScale: f32 = 0;

/** The postings of one gram in one group. */
@unmanaged
class List {
  start: usize;
  length: u32;
  square: f32;
}

function listAt(nth: u32): List {
  return changetype<List>(LISTS + nth * LIST_BYTES);
}

/** The address of the first posting that is at least `number`. */
function firstFrom(start: usize, length: u32, number: u32): usize {
  let low = start;
  for (let left = length; left > 0; ) {
    const half = left >> 1;
    const isBelow = load<u32>(low + half * 4) < number;
    low += <u32>isBelow * (half + 1) * 4;
    left = isBelow ? left - half - 1 : half;
  }
  return low;
}

/** Keeps the lists in order of length. Gives their new number. */
function addList(fuzzy: Fuzzy, group: KeyGroup, gram: Gram, listCount: u32): u32 {
  let start = fuzzy.postings + (gram.end - gram.count) * 4;
  let length = gram.count;
  if (group.count < fuzzy.keyCount) {
    const end = firstFrom(start, length, group.first + group.count);
    start = firstFrom(start, length, group.first);
    length = <u32>(end - start) / 4;
  }
  let at = listCount;
  for (; at > 0 && listAt(at - 1).length > length; at--) {
    v128.store(LISTS + at * LIST_BYTES, v128.load(LISTS + (at - 1) * LIST_BYTES));
  }
  listAt(at).start = start;
  listAt(at).length = length;
  listAt(at).square = gram.weight * gram.weight;
  return listCount + 1;
}

/** Weighs the text's grams and words, and gives the number of its lists. */
function listGrams(fuzzy: Fuzzy, group: KeyGroup, text: Text): u32 {
  own.reserve();
  for (let at = ownSlots.start; at < ownSlots.end; at += 4) v128.store(load<usize>(at), i32x4.splat(0));
  ownSlots.clear();
  let listCount: u32 = 0;
  let squares: f32 = 0;
  for (let nth: u32 = 0, count = hashGrams(text); nth < count; nth++) {
    const mine = own.find(hashAt(nth));
    if (mine.hash) continue;
    const gram = fuzzy.find(hashAt(nth));
    mine.hash = hashAt(nth);
    mine.weight = gram.hash ? gram.weight * gram.weight : 1;
    squares += mine.weight;
    ownSlots.appendWord(changetype<u32>(mine));
    if (gram.hash) listCount = addList(fuzzy, group, gram, listCount);
  }
  ownScale = 1 / sqrt(squares);
  fuzzy.weighWords(text);
  return listCount;
}

/**
 * Adds the list's weight to the tally of each of its keys. Keys that had none are listed from `firstFree` on, and it
 * gives the end of that list.
 */
function walk(fuzzy: Fuzzy, list: List, length: u32, firstFree: usize): usize {
  const square = list.square;
  const end = list.start + length * 4;
  let free = firstFree;
  for (let at = list.start; at < end; at += 4) {
    const number = load<u32>(at);
    const tally = fuzzy.tally(number);
    const sum = tally.sum;
    store<u32>(free, number);
    free += (<u32>(reinterpret<u32>(sum) === 0)) << 2;
    tally.sum = sum + square;
  }
  return free;
}

/** Also clears the tallies. */
function keepBest(fuzzy: Fuzzy, end: usize, wanted: u32): u32 {
  let count: u32 = 0;
  let least: u64 = 0;
  for (let at = touched.start; at < end; at += 4) {
    const number = load<u32>(at);
    const tally = fuzzy.tally(number);
    const rank = ((<u64>reinterpret<u32>(tally.sum * tally.scale)) << 32) | <u64>~number;
    tally.sum = 0;
    if (rank <= least) continue;
    count = min(count + 1, wanted);
    let place = BEST + (count - 1) * 8;
    for (; place > BEST && load<u64>(place - 8) < rank; place -= 8) store<u64>(place, load<u64>(place - 8));
    store<u64>(place, rank);
    if (count === wanted) least = load<u64>(BEST + (count - 1) * 8);
  }
  return count;
}

/** Gives the number found, at most `wanted`. */
export function findCandidates(fuzzy: Fuzzy, group: KeyGroup, text: Text, wanted: u32): u32 {
  const listCount = listGrams(fuzzy, group, text);
  const budget = max(LEAST_BUDGET, <u32>(BUDGET_FOR_ROOT * sqrt(<f32>group.count)));
  let free = touched.reserve(4 * budget);
  for (let nth: u32 = 0, left = budget; nth < listCount; nth++) {
    const list = listAt(nth);
    // Walking only the start of a list would favour the early rows, so that is done only if nothing was found yet.
    if (list.length > left && left < budget) break;
    const length = min(list.length, left);
    free = walk(fuzzy, list, length, free);
    left -= length;
  }
  return keepBest(fuzzy, free, wanted);
}

export function candidateAt(nth: u32): u32 {
  return ~load<u32>(BEST + nth * 8);
}

/** The cosine of the angle between the weighted grams of a key and those of the text that was last searched for. */
export function cosineWith(fuzzy: Fuzzy, number: u32): f32 {
  let product: f32 = 0;
  for (let nth: u32 = 0, count = hashGrams(fuzzy.text(number)); nth < count; nth++) {
    const mine = own.find(hashAt(nth));
    product += select<f32>(mine.weight, 0, mine.end !== number + 1);
    mine.end = select<u32>(number + 1, 0, mine.hash !== 0);
  }
  return product * ownScale * fuzzy.tally(number).scale;
}
