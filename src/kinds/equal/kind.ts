import type { MatchKind } from '../kind.ts';

export const equal: MatchKind = { label: 'An equal key' };
