import type { KindCode } from '../../indexes/index.ts';
import { narrowestIndex } from '../../indexes/intervals.ts';
import { BOUNDS_NETWORK } from '../../kernel/generated.ts';

export const code: KindCode = { index: (rows) => narrowestIndex(rows, BOUNDS_NETWORK) };
