// Text with its invisible characters drawn, since they are the usual reason that two keys look alike and are not.
import type { JSX } from 'preact';

const MOST_CHARACTERS = 300;
const SYMBOLS: Record<string, string> = { ' ': '␣', '\t': '⇥', '\n': '↵', '\r': '␍', '\u00a0': 'NBSP' };

/** A space between words needs no sign, unless it is what differs. */
const USUALLY_DRAWN = /((?<=^ *) | (?= *$)|[^\S ]|[\p{Cc}\p{Cf}])/u;
const ALL_DRAWN = /([\s\p{Cc}\p{Cf}]|\p{Script=Inherited})/u;

function symbolOf(character: string): string {
  if (/\p{M}/u.test(character)) return `◌${character}`;
  return SYMBOLS[character] ?? `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

export function DrawnText({ text, drawsAll }: { text: string; drawsAll?: boolean }): JSX.Element {
  const shown = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
  const parts = shown.split(drawsAll ? ALL_DRAWN : USUALLY_DRAWN).map((part, at) => {
    if (at % 2 === 0) return part;
    const symbol = symbolOf(part);
    return (
      <span key={at} class={symbol.length > 2 ? 'invisible named' : 'invisible'}>
        {symbol}
      </span>
    );
  });
  return <>{parts}</>;
}
