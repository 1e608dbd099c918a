// Whether two texts name different things, as assembly/indexes/fuzzy/conflicts.ts decides it, in plain JavaScript.

const FEWEST_JOINED_DIGITS = 4;
const placesOf = (words, kind) => [...words.keys()].filter((at) => words[at].kind === kind);
const wholesOf = ({ words }) =>
  words.filter((word) => !word.isLaterPart).map((word) => ({ ...word, text: word.whole ?? word.text }));
const valueIn = ({ text }) => text.replace(/^0+(?=\d)/, '');

/** The places of the numbers in a row of `words` that spell `whole`, as 555 0123 spells 5550123 and 8 1 spells 8/1. */
function piecesOf(whole, words, free) {
  const gaps = [...whole].map((unit) => (/[./]/.test(unit) ? `[ ${unit}]` : unit));
  const pattern = new RegExp(`^${gaps.join(whole.length >= FEWEST_JOINED_DIGITS ? ' ?' : '')}$`);
  for (const first of free) {
    let spelling = words[first].text;
    for (let last = first + 1; free.has(last); last++) {
      spelling += ` ${words[last].text}`;
      if (pattern.test(spelling)) return [...free].filter((at) => at >= first && at <= last);
    }
  }
  return [];
}

function takeJoined(words, free, others, othersFree) {
  for (const at of free) {
    const pieces = piecesOf(words[at].text, others, othersFree);
    if (pieces.length > 0) free.delete(at);
    for (const piece of pieces) othersFree.delete(piece);
  }
}

const markOf = (word) => (word?.kind === 'number' ? '0' : word?.text[0]);
const lacksSuffix = (next, otherNext) => next?.isSuffix && next.text !== markOf(otherNext);

function hasSwap(pairs, input, row) {
  const same = (at, place) =>
    [-1, 1].filter((step) => input[at + step] && markOf(input[at + step]) === markOf(row[place + step])).length;
  return pairs.slice(1).some(([at, place], nth) => {
    const [lastAt, lastPlace] = pairs[nth];
    return place < lastPlace && same(at, lastPlace) + same(lastAt, place) > same(at, place) + same(lastAt, lastPlace);
  });
}

function conflictOfNumbers(input, row) {
  const [own, theirs] = [input, row].map((words) => new Set(placesOf(words, 'number')));
  const pairs = [];
  for (const at of own) {
    const place = [...theirs].find((each) => valueIn(row[each]) === valueIn(input[at]));
    if (place === undefined) continue;
    pairs.push([at, place]);
    own.delete(at);
    theirs.delete(place);
  }
  takeJoined(input, own, row, theirs);
  takeJoined(row, theirs, input, own);
  if ((own.size > 0 && theirs.size > 0) || hasSwap(pairs, input, row)) return 'number';
  const behind = pairs.map(([at, place]) => [input[at + 1], row[place + 1]]);
  return behind.some(([one, other]) => lacksSuffix(one, other) || lacksSuffix(other, one)) ? 'code' : undefined;
}

/** Gives 'number', which signs give too, 'code' or nothing. The likenesses are those of each text's words. */
export function conflictOf(input, ownLikes, row, theirLikes) {
  const lacks = (kind, { words }, likes) =>
    words.some((word, at) => word.kind === kind && likes[at] < (word.isShortened ? 0.4 : 1));
  if (lacks('sign', input, ownLikes) || lacks('sign', row, theirLikes)) return 'number';
  const isOtherCode = input.letters !== row.letters && lacks('code', input, ownLikes) && lacks('code', row, theirLikes);
  return conflictOfNumbers(wholesOf(input), wholesOf(row)) ?? (isOtherCode ? 'code' : undefined);
}
