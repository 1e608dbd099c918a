// Leaves out the last lines of a table, and suggests that where an error lies in them.
import { advice, option } from '../base/advice.ts';
import { errorAt, type Origin, RowmatchError } from '../base/errors.ts';
import type { ByteSource } from '../io/byte-source.ts';
import { ReadBuffer } from '../io/read-buffer.ts';
import { encodeText } from '../kernel/cells.ts';
import { MAX_ROW_BYTES } from '../kernel/generated.ts';
import { CR, LF } from './csv/cursor.ts';
import { UNDECODABLE } from './csv/encoding.ts';
import type { OpenTable } from './table.ts';

/** How far from the end a line is taken for part of a footer, in advice. */
export const FOOTER_LINES = 10;
export const FOOTER_ADVICE = advice`If the last lines are a footer, leave them out with ${option('skipLastLines')}.`;

/** What the blank lines at the end of a file are made of. */
const BLANK = encodeText(' \t\r\n,;|"');
/** The lines from the end within which an error gets the advice. Misses are common, so theirs must be the last. */
const ADVISED_WITHIN: Partial<Record<RowmatchError['code'], number>> = {
  field_count: FOOTER_LINES,
  unclosed_quote: FOOTER_LINES,
  invalid_key: FOOTER_LINES,
  ambiguous_value: 1,
  no_match: 1,
};

export function endOfValues(text: Uint8Array): number {
  return text.findLastIndex((byte) => !BLANK.includes(byte)) + 1;
}

function startOfLastLines(text: Uint8Array, count: number): number {
  let left = count;
  for (let at = endOfValues(text); at > 0; at--) {
    const startsLine = text[at - 1] === LF || (text[at - 1] === CR && text[at] !== LF);
    if (startsLine && --left === 0) return at;
  }
  return 0;
}

/** Reads UTF-8 text, holding back its last `count` lines and the blank ones after them. */
export function withoutLastLines(
  read: ByteSource['read'],
  count: number,
  { origin, signal }: { origin: Origin; signal: AbortSignal },
): ByteSource['read'] {
  const held = new ReadBuffer(read, signal);
  return async () => {
    while (!held.isLast) {
      await held.pullMore();
      const text = held.peek();
      // Text that ends at bytes which did not decode has not reached its footer.
      const end = held.isLast && text.at(-1) === UNDECODABLE ? text.length : startOfLastLines(text, count);
      held.drop(end);
      if (end > 0) return text.subarray(0, end);
      if (held.length > 2 * MAX_ROW_BYTES)
        throw errorAt(
          'limit_exceeded',
          origin,
          advice`the lines that ${option('skipLastLines')} holds back are longer than 32 MiB.`,
        );
    }
    return undefined;
  };
}

/** Adds the advice to an error about one of the table's last lines. */
export function withFooterAdvice(error: unknown, table: OpenTable): unknown {
  if (!(error instanceof RowmatchError) || error.line === undefined) return error;
  const { bytes, totalBytes = bytes } = table.position();
  const within = ADVISED_WITHIN[error.code];
  if (within && bytes >= totalBytes && (table.lastLine?.() ?? Infinity) - error.line < within)
    Object.assign(error, advice`${error} ${FOOTER_ADVICE}`);
  return error;
}
