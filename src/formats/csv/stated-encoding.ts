// A stated encoding serves a whole list of files, and some of those may be UTF-8. Such a file must not be garbled.
import { errorAt, type Origin } from '../../base/errors.ts';
import type { ByteSource } from '../../io/byte-source.ts';
import { concatenated } from '../../io/read-buffer.ts';
import { transcode } from './encoding.ts';

type Read = ByteSource['read'];

/** The bytes that decide, counted from the first that is not ASCII. */
const SAMPLE_BYTES = 1 << 14;
/** So many different characters are not valid UTF-8 by chance. */
const TELLING_COUNT = 4;
const NOT_ASCII = /[^\0-\x7f]/g;
const OF_THREE_BYTES = /[^\0-\u07ff]/;
/** Read as single bytes, these are pairs such as "Ã©". In Chinese or Korean such a pair is an ordinary character. */
const LATIN = /[\xa0-\u017f]/;
const MULTI_BYTE = /^(?:gb|big5|euc-|shift_jis)/;

const isUtf16 = (encoding: string): boolean => encoding.startsWith('utf-16');

/** Gives the text of each chunk in turn, or nothing where it is not UTF-8. No chunk means the end. */
function utf8Decoder(): (chunk?: Uint8Array) => string | undefined {
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  return (chunk) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      return undefined;
    }
  };
}

function isPlainlyUtf8(text: string, encoding: string): boolean {
  if (isUtf16(encoding)) return /[\r\n]/.test(text);
  if (OF_THREE_BYTES.test(text) || new Set(text.match(NOT_ASCII)).size >= TELLING_COUNT) return true;
  return LATIN.test(text) && !MULTI_BYTE.test(encoding);
}

/** Adds to `held` until it is known whether the text from `start` on is UTF-8. */
async function sampleIsUtf8(read: Read, held: Uint8Array[], start: number, encoding: string): Promise<boolean> {
  const decode = utf8Decoder();
  let [text, left] = ['', SAMPLE_BYTES];
  for (let chunk: Uint8Array | undefined = held[0].subarray(start); ; ) {
    const more = decode(chunk?.subarray(0, left));
    // In UTF-16, each line end and delimiter has a NUL.
    if (more === undefined || (isUtf16(encoding) && more.includes('\0'))) return false;
    text += more;
    if (text.startsWith('\ufeff')) return true;
    left -= chunk?.length ?? left;
    if (left <= 0) return isPlainlyUtf8(text, encoding);
    chunk = await read();
    if (chunk) held.push(new Uint8Array(chunk));
  }
}

function allUtf8(read: Read, origin: Origin): Read {
  const decode = utf8Decoder();
  return async () => {
    const chunk = await read();
    if (decode(chunk) !== undefined) return chunk;
    throw errorAt('invalid_encoding', origin, 'it starts as UTF-8, and goes on in another encoding. Save it in one.');
  };
}

/** Reads text as UTF-8: from `encoding`, unless it plainly is UTF-8 already. */
export function fromEncoding(read: Read, encoding: string, origin: Origin): Read {
  // Its bytes are all ASCII, but mean other characters.
  if (encoding === 'iso-2022-jp') return transcode(read, encoding);
  const lenient = new TextDecoder('utf-8', { ignoreBOM: true });
  let readRest: Read | undefined;
  return async () => {
    if (readRest) return readRest();
    const chunk = await read();
    const start = chunk && !isUtf16(encoding) ? lenient.decode(chunk).search(NOT_ASCII) : 0;
    if (!chunk || start < 0) return chunk;
    const held = [new Uint8Array(chunk)];
    const isUtf8 = await sampleIsUtf8(read, held, start, encoding);
    const again: Read = async () => (held.length > 0 ? concatenated(held.splice(0)) : read());
    readRest = isUtf8 ? allUtf8(again, origin) : transcode(again, encoding);
    return readRest();
  };
}
