import { create, Scope } from '../memory/scope';
import { Span } from '../memory/span';
import { Column } from '../run/column';

/** A part of each output row. */
@unmanaged
export class Piece {
  /** For PIECE_VALUES: the packed cells to write where the lookup missed. */
  defaults: Span;
  kind: i32;
  lookup: u32;
  column: Column;
  next: Piece | null;
}

export function newPiece(
  scope: Scope,
  kind: i32,
  column: Column,
  lookup: u32,
  defaults: Span,
  next: Piece | null,
): Piece {
  const piece = create<Piece>(scope);
  piece.kind = kind;
  piece.column = column;
  piece.lookup = lookup;
  piece.defaults = defaults;
  piece.next = next;
  return piece;
}
