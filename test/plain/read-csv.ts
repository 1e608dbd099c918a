// A CSV reader that looks at one character at a time. It shares nothing with the kernel, which it is there to check.
import { isUtf8 } from 'node:buffer';

export class PlainError extends Error {
  constructor(code, source, line) {
    super(`${code} at line ${line} of the ${source}`);
    this.facts = { code, source, line };
  }
}

const isBlank = (text) => /^[ \t]*$/.test(text);
const isLineEnd = (character) => character === '\n' || character === '\r';
const countLineEnds = (text) => text.match(/\r\n|\r|\n/g)?.length ?? 0;
const decode = (bytes) => Buffer.from(bytes, 'latin1').toString();

/** Gives no field where a quote is not closed. */
function readField(text, start, { delimiter, quote }, skipsSpace) {
  const endsField = (at) => at >= text.length || text[at] === delimiter || isLineEnd(text[at]);
  let at = skipsSpace && text[start] === ' ' ? start + 1 : start;
  let value = '';
  if (quote !== null && text[at] === '"') {
    for (at++; text[at] !== '"' || text[at + 1] === '"'; at += text[at] === '"' ? 2 : 1) {
      if (at >= text.length) return undefined;
      value += text[at];
    }
    if (!endsField(++at) && countLineEnds(value) > 0) return undefined;
  }
  while (!endsField(at)) value += text[at++];
  return { raw: text.slice(start, at), value };
}

/** `text` holds one byte in each character. A line that cannot be read comes last, with a `fault`. */
function* readLines(text, dialect) {
  for (let at = 0, line = 1; at < text.length; ) {
    const start = at;
    const fields = [];
    do {
      const field = readField(text, at, dialect, dialect.isSpaced && fields.length > 0);
      if (!field) return yield { line, fault: 'unclosed_quote' };
      fields.push(field);
      at += field.raw.length;
    } while (text[at++] === dialect.delimiter);
    const lineEnd = text.startsWith('\r\n', at - 1) ? '\r\n' : (text[at - 1] ?? '\n');
    at += lineEnd.length - 1;
    if (!isUtf8(Buffer.from(text.slice(start, at), 'latin1'))) return yield { line, fault: 'invalid_encoding' };
    yield {
      line,
      lineEnd,
      raws: fields.map(({ raw }) => decode(raw)),
      texts: fields.map(({ value }) => decode(value)),
    };
    line += countLineEnds(text.slice(start, at));
  }
}

/**
 * Reads a file whose header, if it has one, is its first line. A row has `raws` (its fields as written), `texts` and
 * `cells` (with null for NULL), or else a `fault`.
 */
export function readCsv({ data, delimiter = ',', quote = '"', nullText = '', columns }, source) {
  const whole = Buffer.from(data).toString('latin1');
  const text = whole.replace(/^\xef\xbb\xbf/, '');
  // UTF-16 with no BOM would pass for UTF-8.
  if (/^[^\r\n]*\0/.test(text)) throw new PlainError('invalid_encoding', source, 1);
  const [spaced] = readLines(text, { delimiter, quote, isSpaced: true });
  const isSpaced = !columns && spaced.raws?.length > 1 && spaced.raws.slice(1).every((raw) => raw[0] === ' ');
  const lines = [...readLines(text, { delimiter, quote, isSpaced })];
  const header = columns ? undefined : lines.shift();
  const names = columns ?? header.texts;

  const hasValue = ({ fault, raws, texts }) => fault || !(names.length === 1 ? raws : texts).every(isBlank);
  const lastValue = lines.findLastIndex(hasValue);
  const kept = lines.filter((line, at) => hasValue(line) || (names.length === 1 && at < lastValue));
  const rows = kept.map(({ line, lineEnd, fault, raws, texts }) => {
    if (fault) return { line, fault };
    const isNull = (at) => at >= texts.length || [nullText].flat().includes(texts[at]);
    return {
      line,
      lineEnd,
      raws: names.map((_, at) => raws[at] ?? ''),
      texts: names.map((_, at) => texts[at] ?? ''),
      cells: names.map((_, at) => (isNull(at) ? null : texts[at])),
      isShort: texts.length < names.length,
      hasSurplus: !texts.slice(names.length).every(isBlank),
    };
  });
  return {
    names,
    header,
    rows,
    delimiter,
    quote,
    isSpaced,
    blankLines: lines.length - kept.length,
    hasBom: text !== whole,
  };
}

export function writeField(cell, delimiter = ',', quote = '"') {
  const text = cell ?? '';
  const needsQuotes = [delimiter, '\n', '\r', ...(quote ? [quote] : [])].some((special) => text.includes(special));
  return needsQuotes ? `"${text.replaceAll('"', '""')}"` : text;
}

export const writeCsv = (rows) => rows.map((row) => `${row.map((cell) => writeField(cell)).join()}\n`).join('');
