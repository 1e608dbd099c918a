// Cuts a folded text into words, as assembly/indexes/fuzzy/read.ts does, in plain JavaScript. It leaves out the digits
// of other scripts, and the limits on length.

const LETTER = String.raw`(?:(?!\p{sc=Han})[\p{L}\p{M}])`;
const WORD = new RegExp(
  [
    String.raw`(?<number>(?:(?<![^ (])-?\.?)?\d+(?:[.,/']\d+|[ -](?=\d/\d)\d)*)`,
    String.raw`(?<ideograph>\p{sc=Han})`,
    `(?<letters>${LETTER}{1,32})`,
    String.raw`(?<sign>(?<=[\p{L}\d])(?!\+[\p{L}\d])\++|(?<=[\p{L}\d].)\+$)`,
    `(?<shortSign>(?<=(?<!${LETTER})(?:${LETTER}{32})*${LETTER}{1,2})[#-](?=$|[ ,)/]))`,
    '(?<qualifier>[$£¥€<>≤≥²³])',
  ].join('|'),
  'gu',
);
const PLAIN = { '’': "'", '–': '-', '−': '-', '⁄': '/', '¼': ' 1/4', '½': ' 1/2', '¾': ' 3/4' };

/** One spelling for each value. */
function tidyNumber(written) {
  const [, sign, digits] = /^(-?)(.*)$/.exec(written);
  const ungrouped = digits.replace(/^[1-9]\d{0,2}([.,'])\d{3}(\1\d{3})*(?!\d)/, (groups) => groups.replace(/\D/g, ''));
  const parts = ungrouped.replace(/^\./, '0.').split(/\D/);
  return sign + (/^\d*[.,]\d+$/.test(ungrouped) ? parts.join('.').replace(/\.?0*$/, '') : parts.join('/'));
}

function kindOfLetters({ 0: word, index, input }, followsNumber) {
  const [before, behind] = [input.slice(0, index).split(' ').at(-1), input.slice(index + word.length).split(' ')[0]];
  const isCode =
    word.length === 1 || (followsNumber && word.length <= 3) || /^[ivxl]+$/.test(word) || /\d/.test(before + behind);
  if (!isCode || word.length > 5 || word >= '\u0530') return { kind: 'plain' };
  const isSuffix = word.length === 1 && followsNumber && /\d/.test(before) && !/^\d/.test(behind);
  return { kind: 'code', isSuffix, isShortened: behind.startsWith('.') };
}

function kindOf(found, before) {
  const { number, ideograph, letters, qualifier } = found.groups;
  if (number) return { kind: 'number', text: tidyNumber(number) };
  if (letters) return kindOfLetters(found, Boolean(before?.groups.number));
  if (ideograph) return { kind: 'ideograph' };
  return { kind: qualifier ? 'code' : 'sign' };
}

/** Each part of a number such as 1/2 is a word. Each keeps the `whole`. */
function partsOf(word) {
  if (word.kind !== 'number') return word;
  return word.text.split('/').map((text, at) => ({ ...word, text, whole: word.text, isLaterPart: at > 0 }));
}

/** Each word has its `text`, its `kind`, and the `share` of its weight that counts. */
export function wordsOf(folded) {
  const text = folded.replace(/[^ -~]/g, (each) => PLAIN[each] ?? each).replace(/(?<=\p{L})'+/gu, '');
  const words = [...text.matchAll(WORD)].map((found, at, all) => ({
    text: found[0],
    share: /\([^)]*$/.test(text.slice(0, found.index)) ? 0.5 : 1,
    ...kindOf(found, all[at - 1]),
  }));
  return words.flatMap(partsOf);
}
