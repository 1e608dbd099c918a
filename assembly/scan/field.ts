import { CELL_MARK } from '../../src/kernel/constants';
import { byteAt, QUOTE, SPACE } from '../ascii';
import { Buffer } from '../memory/buffer';
import { Bytes, emptyText, endOf, lengthOf, NULL_CELL, Span, spanBetween, startOf } from '../memory/span';
import { Row } from './batch';
import { Reader } from './reader';

const unescaped = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** `start` is the opening quote. Text after the closing quote joins the value. */
function unescapeQuotes(start: usize, end: usize): Span {
  unescaped.clear();
  let at = start + 1;
  while (true) {
    const quote = Bytes.find(at, end, QUOTE);
    const isDoubled = byteAt(quote + 1) === QUOTE;
    unescaped.append(spanBetween(at, quote + <usize>isDoubled));
    at = quote + 1 + <usize>isDoubled;
    if (!isDoubled) break;
  }
  unescaped.append(spanBetween(at, end));
  return unescaped.contents;
}

function applyNullTexts(nullTexts: Span, value: Span): Span {
  const end = endOf(nullTexts);
  for (let mark = startOf(nullTexts); mark < end; ) {
    const next = Bytes.find(mark + 1, end, CELL_MARK);
    if (Bytes.equal(spanBetween(mark + 1, next), value)) return NULL_CELL;
    mark = next;
  }
  return lengthOf(value) ? value : emptyText();
}

// biome-ignore lint/complexity/noStaticOnlyClass: Biome cannot parse @inline on a free function
export class Field {
  /** The field's bytes as they stand in the file; none where the row is short. */
  @inline static asRead(row: Row, index: u32): Span {
    if (index >= row.fieldCount) return NULL_CELL;
    return spanBetween(index ? row.endOfField(index - 1) + 1 : row.start, row.endOfField(index));
  }

  /** The field's characters, whether or not they stand for NULL. They may last only until the next call. */
  @inline static text(reader: Reader, row: Row, index: u32): Span {
    const bytes = Field.asRead(row, index);
    let start = startOf(bytes);
    const end = endOf(bytes);
    if (reader.isSpaced && index !== 0 && start < end && byteAt(start) === SPACE) start++;
    if (byteAt(start) !== QUOTE || !reader.hasQuotes) return spanBetween(start, end);
    if (Bytes.find(start + 1, end, QUOTE) + 1 !== end) return unescapeQuotes(start, end);
    return end - start === 2 && reader.isConverted ? emptyText() : spanBetween(start + 1, end - 1);
  }

  @inline static cell(reader: Reader, row: Row, index: u32): Span {
    const text = Field.text(reader, row, index);
    return reader.nullTexts && index < row.fieldCount ? applyNullTexts(reader.nullTexts, text) : text;
  }
}
