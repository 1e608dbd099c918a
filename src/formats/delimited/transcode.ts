import { invalidJob, type Origin } from '../../errors.ts';
import type { ByteSource } from '../../io/byte-source.ts';
import { encodeText } from '../../kernel/cells.ts';
import { quote } from '../../wording.ts';

/** Never valid in UTF-8, so the scanner reports it, at its line. */
const UNDECODABLE = 0xff;

/** The standard name of an encoding. */
export function encodingName(label: string, origin: Origin): string {
  try {
    return new TextDecoder(label).encoding;
  } catch (cause) {
    const message = `${quote(label)} is not an \`encoding\` that this runtime knows, such as windows-1252 or utf-16le.`;
    throw invalidJob(message, { ...origin, value: label, cause });
  }
}

/** Reads text in another encoding as UTF-8. */
export function transcode(source: ByteSource, encoding: string): ByteSource['read'] {
  // A fatal decoder says that a chunk is bad, and only a lenient one says where.
  const fatal = new TextDecoder(encoding, { fatal: true });
  const lenient = new TextDecoder(encoding);
  let hasEnded = false;
  return async () => {
    if (hasEnded) return undefined;
    const chunk = await source.read();
    hasEnded = chunk === undefined;
    const text = lenient.decode(chunk, { stream: !hasEnded });
    try {
      fatal.decode(chunk, { stream: !hasEnded });
      return encodeText(text);
    } catch {
      const upToFault = encodeText(`${text.split('\ufffd', 1)[0]} `);
      upToFault[upToFault.length - 1] = UNDECODABLE;
      hasEnded = true;
      return upToFault;
    }
  };
}
