/** What a column's `native` may tell the JSON writer. */
export interface JsonNote {
  /** The cells are the JSON text of objects and arrays. */
  isNested?: boolean;
  /** On a record: the input had no array around its objects. */
  isBare?: boolean;
  /** On a record: the names of its `member` columns. */
  members?: string[];
}

export function noteOf(column: { native?: unknown } | undefined): JsonNote {
  return column?.native ?? {};
}
