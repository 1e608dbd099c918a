// Makes the matches after a row's first (made.ts), when they are wanted, and forgets them once they are used.
import { INDEX_FUZZY, INDEX_TERM } from '../constants';
import { Buffer } from '../memory/buffer';
import { NO_BYTES, Span } from '../memory/span';
import { Entry } from './entry';
import { appendLaterSimilar } from './made';
import { emptyTable, Table } from './table';
import { Terms } from './terms/build';
import { appendLaterTerms } from './terms/probe';

const MOST_KEPT_BYTES: usize = 1 << 20;
const list = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** It belongs to one level of one run. */
@unmanaged
export class Maker {
  /** Those of its index. */
  kind: i32;
  state: usize;
  table: Table;
  /** The first match that it last followed, and the outcome, since each aggregate of a row asks again. */
  latest: Entry | null;
  latestList: Span;
  /** The others that serve the same held batch. */
  next: Maker | null;
}

/** The addresses of the matches that follow `first`. They last until `forgetIfFull`. */
export function laterMatches(maker: Maker, first: Entry): Span {
  if (maker.latest === first) return maker.latestList;
  list.clear();
  if (maker.kind === INDEX_TERM) appendLaterTerms(list, maker.table, changetype<Terms>(maker.state), first.key);
  else if (maker.kind === INDEX_FUZZY) appendLaterSimilar(list, maker.table, first.key);
  else unreachable();
  maker.latestList = maker.table.add(NO_BYTES, list.contents, NO_BYTES, 0).values;
  maker.latest = first;
  return maker.latestList;
}

export function isFull(maker: Maker): bool {
  return maker.table.bytes > MOST_KEPT_BYTES;
}

/** Call it only where none of the later matches is in use. */
export function forgetIfFull(maker: Maker | null): void {
  if (!maker || !isFull(maker)) return;
  emptyTable(maker.table);
  maker.latest = null;
}
