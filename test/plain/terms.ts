// Term Lookup with no index: each term is tried at each word of the text.
import { fold } from './fold.ts';

const SPACELESS = String.raw`[\p{sc=Han}\p{sc=Thai}]`;
const WORD = new RegExp(
  String.raw`(?=\p{L})${SPACELESS}\p{M}*|(?!${SPACELESS})[\p{L}\p{N}](?:\p{M}|(?!${SPACELESS})[\p{L}\p{N}])*`,
  'gu',
);

function cut(text) {
  const folded = fold(text, 'ci').normalize('NFD').replace(/[’ʼ]/g, "'");
  return { written: text, words: folded.match(WORD) ?? [], gaps: folded.split(WORD) };
}

const symbolsOf = (gap) => gap.replace(/\s/g, '');

function pluralsOf(word) {
  if (!/.[a-z]$/su.test(word)) return [];
  return [
    ...(/[sxz]$/.test(word) ? [] : [`${word}s`]),
    ...(/([sxzo]|[cs]h)$/.test(word) ? [`${word}es`] : []),
    ...(/[^aeiou]y$/.test(word) ? [`${word.slice(0, -1)}ies`] : []),
  ];
}

/** The plural of two capitals keeps them, and has a small ending. */
const isSpelt = (text, term, plural) =>
  !/^[A-Z]{2}$/.test(term.trim()) || text.written.includes(term.trim() + plural.slice(2));

/** Whether the word before `next` is a lone letter with more signs than the term has. */
function isSigned({ words, gaps }, next, trail) {
  const joins = gaps[next] === '+' && next < words.length;
  return /^[a-z]$/.test(words[next - 1]) && /^[+#]/.test(gaps[next].slice(trail.length)) && !joins;
}

function fitsGap(wanted, gap) {
  if (symbolsOf(wanted)) return symbolsOf(wanted) === symbolsOf(gap) && !gap.includes('\n');
  return wanted ? !/[\n!?。]|\..*\s/s.test(gap) : !gap;
}

/** How good a match a term is at one word of the text, as a list to compare in order; undefined if it is none. */
function rankAt(text, first, { words, gaps, written }) {
  const own = text.words.slice(first, first + words.length);
  const [lead, trail] = [gaps[0], gaps.at(-1)].map(symbolsOf);
  const isExact = own.at(-1) === words.at(-1);
  const fits =
    own.length === words.length &&
    words.slice(0, -1).every((word, at) => word === own[at] && fitsGap(gaps[at + 1], text.gaps[first + at + 1])) &&
    (isExact || (!trail && pluralsOf(words.at(-1)).includes(own.at(-1)) && isSpelt(text, written, own.at(-1)))) &&
    !isSigned(text, first + words.length, trail) &&
    text.gaps[first].endsWith(lead) &&
    text.gaps[first + words.length].startsWith(trail);
  return fits ? [words.length, Buffer.byteLength(signatureOf({ words: [], gaps })), Number(isExact)] : undefined;
}

function signatureOf({ words, gaps }) {
  const isInner = (at) => at > 0 && at < gaps.length - 1;
  return [...words, ...gaps.map((gap, at) => symbolsOf(gap) || (gap && isInner(at) ? ' ' : ''))].join('\0');
}

/** The terms that a text holds, in their order, each with its place in the list and its frequency. */
export function termsIn(text, list) {
  const terms = list.map(cut);
  const words = cut(text);
  const counts = new Map();
  for (let first = 0; first < words.words.length; ) {
    const [best] = terms
      .map((term) => ({ term, rank: rankAt(words, first, term) }))
      .filter(({ rank }) => rank)
      .sort((a, b) => b.rank[0] - a.rank[0] || b.rank[1] - a.rank[1] || b.rank[2] - a.rank[2]);
    if (best) counts.set(signatureOf(best.term), (counts.get(signatureOf(best.term)) ?? 0) + 1);
    first += best?.term.words.length ?? 1;
  }
  return terms.flatMap((term, id) =>
    counts.has(signatureOf(term)) ? { Term: list[id], Frequency: counts.get(signatureOf(term)), id } : [],
  );
}
