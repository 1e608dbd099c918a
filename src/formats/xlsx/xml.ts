import { Parser } from 'saxen';

/** No cell or tag of a workbook comes near this, and the parser would go over an unfinished one again and again. */
const MAX_TOKEN_BYTES = 2 ** 21;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

export interface XmlHandlers {
  /** Names come without their prefix. Attributes come as written: see `decodeXml`. */
  open(name: string, attributes: () => Record<string, string | undefined>): void;
  /** `text` is what stands between the last tag and this one. */
  close?(name: string, text: string): void;
}

export async function readXml(bytes: AsyncIterable<Uint8Array>, { open, close }: XmlHandlers): Promise<void> {
  const localName = (name: string): string => name.slice(name.indexOf(':') + 1);
  let text = '';
  let sinceTag = 0;
  const parser = new Parser()
    .on('openTag', (name, attributes) => {
      text = '';
      sinceTag = 0;
      open(localName(name), attributes);
    })
    .on('closeTag', (name) => {
      close?.(localName(name), text);
      text = '';
    })
    .on('text', (more) => {
      text += decodeXml(more);
    })
    .on('cdata', (more) => {
      text += more;
    });
  const decoder = new TextDecoder('utf-8', { fatal: true });
  for await (const chunk of bytes) {
    sinceTag += chunk.length;
    parser.write(decoder.decode(chunk, { stream: true }));
    if (sinceTag > MAX_TOKEN_BYTES) throw new Error('a cell is far longer than Excel allows');
  }
  parser.end();
}

export function decodeXml(xml: string): string {
  if (!xml.includes('&') && !xml.includes('\r')) return xml;
  return xml.replace(/\r\n?|&#(x?\w+);|&(\w+);/g, (all, code, name) => {
    if (code) return String.fromCodePoint(Number(`0${code}`));
    return name ? (ENTITIES[name] ?? all) : '\n';
  });
}

/** A workbook writes the characters that XML forbids as _xHHHH_. */
export function decodeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
}

export function encodeText(text: string): string {
  return text.replace(/[&<>\r]|[^\t\n -\ufffd]|_(?=x[\da-fA-F]{4})/g, (character) => {
    const code = character.charCodeAt(0);
    return '&<>\r'.includes(character) ? `&#${code};` : `_x${code.toString(16).toUpperCase().padStart(4, '0')}_`;
  });
}
