import { equal } from './equal/kind.ts';
import { fuzzy } from './fuzzy/kind.ts';
import type { MatchKind } from './kind.ts';
import { network } from './network/kind.ts';
import { prefix } from './prefix/kind.ts';
import { range } from './range/kind.ts';
import { suffix } from './suffix/kind.ts';
import { term } from './term/kind.ts';

/** What a key's `match` may be, in the order in which the help and the page offer them. */
export const KINDS = { equal, prefix, suffix, network, fuzzy, term };

export type Match = keyof typeof KINDS;
export const MATCHES = Object.keys(KINDS) as Match[];

/** What hints suggest for keys that look misspelt. */
export const FOR_MISSPELLINGS: Match = 'fuzzy';

/** The kind of a level's plan or layout. A range is the one kind that a lookup asks for, and not a key. */
export function kindOf(level: { search?: { kind: Match }; range?: object }): MatchKind {
  if (level.search) return KINDS[level.search.kind];
  return level.range ? range : equal;
}
