// The measures of a match in plain JavaScript, for folded texts. The weights are fitted to these, and a test holds the
// kernel to them.
import { conflictOf } from './plain-conflicts.mjs';
import { wordsOf } from './plain-words.mjs';

export const sum = (values) => values.reduce((total, value) => total + value, 0);

function commonLetters(one, other) {
  const row = Array(other.length + 1).fill(0);
  for (let nth = 0; nth < one.length; nth++) {
    for (let at = 0, corner = 0; at < other.length; at++) {
      const above = row[at + 1];
      row[at + 1] = one[nth] === other[at] ? corner + 1 : Math.max(above, row[at]);
      corner = above;
    }
  }
  return row[other.length];
}

export function read(text) {
  const words = wordsOf(text);
  const texts = words.map((word) => word.text);
  const spaced = ` ${texts.join(' ')} `;
  const initials = texts.map((word) => word[0]).join('');
  const grams = new Set([
    ...[...texts, ...(words.length > 2 ? [initials] : [])].map((word) => `word ${word}`),
    ...(words.length > 0 ? [`first ${spaced[1]}`] : []),
    ...Array.from({ length: spaced.length - 2 }, (_, at) => spaced.slice(at, at + 3)),
  ]);
  return { text, words, initials, grams, letters: texts.join('') };
}

function likeness({ text: one, kind }, { text: other, kind: otherKind }) {
  if (one === other) return 1;
  const common = commonLetters(one, other);
  const spelling = Math.max(0, 1 - (2 - (4 * common) / (one.length + other.length)) ** 2);
  if (kind === 'number' || otherKind === 'number') return spelling / 2;
  const shortens = one[0] === other[0] && common === Math.min(one.length, other.length);
  return Math.max(spelling, shortens ? (common === 1 ? 0.4 : 0.7) : 0);
}

/** For each word of either text, its likeness to the most alike of the other. */
function likenesses(input, row) {
  const table = input.words.map((word) => row.words.map((each) => likeness(word, each)));
  const own = table.map((line) => Math.max(...line));
  const theirs = row.words.map((_, at) => Math.max(...table.map((line) => line[at])));
  matchInitials(input, own, row, theirs);
  matchInitials(row, theirs, input, own);
  return [own, theirs];
}

function matchInitials(short, shortLikes, long, longLikes) {
  for (const [nth, { text, kind }] of short.words.entries()) {
    const first = text.length > 2 && kind !== 'number' ? long.initials.indexOf(text) : -1;
    if (first < 0) continue;
    shortLikes[nth] = Math.max(shortLikes[nth], 0.7);
    for (let at = first; at < first + text.length; at++) longLikes[at] = Math.max(longLikes[at], 0.7);
  }
}

export function similarity(input, row) {
  const [own, theirs] = likenesses(input, row);
  const found = ({ words }, likes) => sum(likes.map((like, at) => like * words[at].text.length));
  const letters = input.letters.length + row.letters.length;
  const inOrder = (2 * commonLetters(input.letters, row.letters)) / letters;
  return 0.25 * inOrder + 0.75 * Math.max(inOrder, (found(input, own) + found(row, theirs)) / letters);
}

/** Gives a function that adds to a text the weights that its grams and words have among these rows. */
export function weigherOf(rows) {
  const counts = new Map();
  for (const { grams } of rows) for (const gram of grams) counts.set(gram, (counts.get(gram) ?? 0) + 1);
  const smallness = 1 / Math.log(rows.length + 2);
  const weightOf = (gram) => (counts.has(gram) ? 1 - Math.log(counts.get(gram) + 0.5) * smallness : 1);
  return (text) => {
    const squares = new Map([...text.grams].map((gram) => [gram, weightOf(gram) ** 2]));
    const weights = text.words.map((word) => weightOf(`word ${word.text}`) * word.share);
    return { ...text, squares, length: Math.sqrt(sum([...squares.values()])), weights, smallness };
  };
}

function cover({ weights, words }, likes) {
  const found = weights.map((weight, at) => weight * likes[at]);
  const lacking = weights.map((weight, at) => weight - found[at]);
  const isName = ({ kind, text }) => kind === 'ideograph' || (kind !== 'number' && text.length >= 4);
  const rarestGone = Math.max(...weights.map((weight, at) => (likes[at] < 0.4 && isName(words[at]) ? weight : 0)));
  return { found, lacking, rarestGone, lackingShare: Math.max(...lacking) / Math.max(...weights) };
}

function cosine(input, row) {
  let product = 0;
  for (const [gram, square] of input.squares) if (row.squares.has(gram)) product += square;
  return product / (input.length * row.length);
}

/** For two weighed texts, the measures by the names of their weights, and whether the texts conflict. */
export function measuresOf(input, row, keyCount = 1) {
  const [ownLikes, theirLikes] = likenesses(input, row);
  const [own, theirs] = [cover(input, ownLikes), cover(row, theirLikes)];
  const gone = Math.min(own.rarestGone, theirs.rarestGone);
  const isOtherName = keyCount === 1 && input.letters !== row.letters && gone > 0 && gone >= Math.max(...own.found);
  const conflict = conflictOf(input, ownLikes, row, theirLikes);
  const replaced = Math.min(own.lackingShare, theirs.lackingShare);
  const measures = {
    BIAS: 1,
    SMALL_REFERENCE: input.smallness,
    COSINE: cosine(input, row),
    SAME_LETTERS: Number(!conflict && input.letters === row.letters),
    COVERED: sum(own.found) / sum(input.weights),
    SHARED: Math.sqrt(Math.min(sum(own.found), sum(theirs.found))),
    RAREST_FOUND: Math.max(...own.found),
    RAREST_LACKING: Math.max(...own.lacking),
    SURPLUS: sum(theirs.lacking),
    RAREST_REPLACED: replaced * input.smallness,
    IDEOGRAPH_REPLACED: (replaced * input.words.filter(({ kind }) => kind === 'ideograph').length) / input.words.length,
    FIRST_REPLACED: Math.min(own.lacking[0], theirs.lacking[0]) * input.smallness,
    OTHER_NUMBER: Number(conflict === 'number'),
    OTHER_CODE: Number(conflict === 'code'),
  };
  return { measures, isConflict: Boolean(conflict) || isOtherName };
}

export const MOST_CONFLICT_ODDS = 0.5;

/** `evidence` is the weighted sum of the measures. */
export const oddsOf = (evidence, isConflict) => 1 / (Math.exp(-evidence) + (isConflict ? 1 / MOST_CONFLICT_ODDS : 0));
