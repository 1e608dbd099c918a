// Lookups work a column at a time, on lists of the rows that are still in play.
import { BATCH_ROWS } from '../../src/kernel/constants';
import { Row, rowAt } from '../scan/batch';

export const OPEN_ROWS = memory.data(BATCH_ROWS * 4, 16);

/** Fills OPEN_ROWS with the rows of the batch that have no verdict, and gives their number. */
export function listOpenRows(rowCount: u32): u32 {
  let count: u32 = 0;
  for (let i: u32 = 0; i < rowCount; i++) {
    store<Row>(OPEN_ROWS + count * 4, rowAt(i));
    count += <u32>(rowAt(i).verdict === 0);
  }
  return count;
}
