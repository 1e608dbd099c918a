// Whether an output escapes formulas, and how many cells a run has escaped.
import type { OutputOptions } from '../../job/schema.ts';
import { encodeText } from '../../kernel/cells.ts';
import { ESCAPES, type EscapesHandle } from '../../kernel/generated.ts';
import type { Scope } from '../../kernel/scope.ts';

/** Whoever asks for a BOM means the file for a spreadsheet. One that is kept from the input does not. */
export const escapesFormulas = ({ escapeFormulas, bom }: OutputOptions): boolean => escapeFormulas ?? bom === true;

/** No other text needs to be shown to the kernel, which knows the rule. */
export const MAY_BE_FORMULA = /^"*[=+@\t\r-]/;

const counts = new WeakMap<Scope, EscapesHandle>();

/** The count that all the writers of a run share. */
export function escapesOf(scope: Scope): EscapesHandle {
  const count = counts.get(scope) ?? scope.create(ESCAPES);
  counts.set(scope, count);
  return count;
}

export const escapedCellsOf = (scope: Scope): number => scope.kernel.read(ESCAPES, escapesOf(scope), 'cells');

/** For a cell that the host writes by itself. */
export function escapeCell(scope: Scope, text: string): string {
  const { kernel } = scope;
  if (!MAY_BE_FORMULA.test(text) || !kernel.call.isFormula(kernel.send(encodeText(text)))) return text;
  kernel.write(ESCAPES, escapesOf(scope), { cells: escapedCellsOf(scope) + 1 });
  return `'${text}`;
}
