/** What a column's `native` may tell the JSON writer. */
export interface JsonNote {
  /** The cells are the JSON text of objects and arrays. */
  isNested?: boolean;
  /** On a record: the input had no array around its objects. */
  isBare?: boolean;
  /** On a record: the members that the job names, and so may replace. */
  named?: string[];
}

export function noteOf(column: { native?: unknown } | undefined): JsonNote {
  return column?.native ?? {};
}
