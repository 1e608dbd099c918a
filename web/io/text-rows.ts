// Reads back a block of whole rows that rowmatch wrote.
import { FORMATS, type TextFormatName, type TextLayout } from '../library.ts';

/** Where the browser has it, a number keeps all its digits. */
const { rawJSON } = JSON as { rawJSON?(text: string): unknown };

const literal = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;

/** The input's own bytes are kept, so a row may have stray quotes and any line end. */
export function delimitedRows(text: string, layout: TextLayout): string[][] {
  const delimiter = literal(layout.delimiter);
  const rest = `([^${delimiter}\\r\\n]*)(${delimiter}${layout.isSpaced ? ' ?' : ''}|\\r\\n?|\\n|$)`;
  const field = new RegExp(`(?:"([^"]*(?:""[^"]*)*)")?${rest}`, 'y');
  const plainField = new RegExp(`()${rest}`, 'y');
  const isPlain = layout.columns.map((name) => layout.hasPlainQuotes && !layout.added.includes(name));
  const rows: string[][] = [];
  for (let at = 0, cells: string[] = []; at < text.length; ) {
    const pattern = isPlain[cells.length] ? plainField : field;
    pattern.lastIndex = at;
    const [, quoted, plain, end] = pattern.exec(text) as RegExpExecArray;
    at = pattern.lastIndex;
    cells.push(quoted ? quoted.replaceAll('""', '"') + plain : plain);
    if (end[0] === layout.delimiter) continue;
    rows.push(cells);
    cells = [];
  }
  return rows;
}

export function jsonRows(text: string, format: TextFormatName): Record<string, unknown>[] {
  const items = FORMATS[format].hasLines ? text.trim().replaceAll('\n', ',') : text.replace(/^\s*[[,]/, '');
  return JSON.parse(`[${items}]`, (_, value, context?: { source: string }) =>
    typeof value === 'number' && rawJSON && context ? rawJSON(context.source) : value,
  );
}

export function textOfMember(row: Record<string, unknown>, name: string): string {
  const value = Object.hasOwn(row, name) ? (row[name] ?? '') : '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}
