import diff from 'fast-diff';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Cells } from './decisions-file.ts';

/** Finding the differences takes the square of this at worst. */
const MOST_CHARACTERS = 300;

/** Case is seldom what tells two names apart. The few letters whose lower case is longer stay, so that places hold. */
const inLowerCase = (text: string): string =>
  text.replace(/\p{Lu}/gu, (letter) => (letter.toLowerCase().length === letter.length ? letter.toLowerCase() : letter));

const WORDS = /[\p{L}\p{M}\p{N}]+/gu;

/** The places of the code units outside the words that `other` has too. A word that only moved is no difference. */
function unshared(text: string, other: string): number[] {
  const shared = new Set(other.match(WORDS));
  const blanked = text.replace(WORDS, (word) => (shared.has(word) ? ' '.repeat(word.length) : word));
  return Array.from(blanked.matchAll(/\S/g), ({ index }) => index);
}

/** A mask of the text, with `x` for each code unit that differs. */
function differences(text: string, other: string): string {
  const [places, otherPlaces] = [unshared(text, other), unshared(other, text)];
  const [left, otherLeft] = [places.map((at) => text[at]).join(''), otherPlaces.map((at) => other[at]).join('')];
  const mask = Array<string>(text.length).fill(' ');
  for (const [kind, { length }] of diff(left, otherLeft, undefined, true)) {
    if (kind !== diff.INSERT) for (const at of places.splice(0, length)) mask[at] = kind === diff.DELETE ? 'x' : ' ';
  }
  // A phrase is one mark.
  return mask.join('').replace(/(?<=x) (?=x)/g, (gap, at) => (text[at] === ' ' ? 'x' : gap));
}

function marked(whole: string, other: string): ComponentChildren {
  const [text, against] = [whole, other].map((each) => each.slice(0, MOST_CHARACTERS));
  const runs = differences(inLowerCase(text), inLowerCase(against)).matchAll(/x+| +/g);
  const parts = Array.from(runs, ({ 0: run, index }) => {
    const part = text.slice(index, index + run.length);
    return run[0] === 'x' ? <mark key={index}>{part}</mark> : part;
  });
  return [parts, whole.length > text.length && '…'];
}

const textOf = (cells: Cells): string => cells.filter(Boolean).join(' · ');

/** A key, with the letters marked that `other` does not have. */
export function MarkedKey({ cells, other = cells }: { cells: Cells; other?: Cells }): JSX.Element {
  const parts = useMemo(() => marked(textOf(cells), textOf(other)), [cells, other]);
  return (
    <span class="name" dir="auto">
      {parts}
    </span>
  );
}
