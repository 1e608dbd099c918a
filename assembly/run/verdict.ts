import { create, Scope } from '../memory/scope';
import { Span } from '../memory/span';
import { Column } from './column';

/** One reason for a row to leave the match path, and what then happens to it. The host words it in advance. */
@unmanaged
export class Verdict {
  /** Packed cells that follow the input's. */
  cells: Span;
  /** In the error output, the last cell is "Line", the line, this text and the cell of `detail`. */
  description: Span;
  detail: Column | null;
  route: i32;
}

export function newVerdict(scope: Scope, route: i32, cells: Span, description: Span, detail: Column | null): Verdict {
  const verdict = create<Verdict>(scope);
  verdict.route = route;
  verdict.cells = cells;
  verdict.description = description;
  verdict.detail = detail;
  return verdict;
}
