import type { Kind } from '../kind.ts';

export const equal: Kind = { label: 'An equal key' };
