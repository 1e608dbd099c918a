import { RowmatchError } from '../errors.ts';
import { MEGABYTE } from './options.ts';
import { Problem } from './problem.ts';

function tooLarge(maxBodyMB: number): RowmatchError {
  const message = `The body is larger than the limit of ${maxBodyMB} MB. Send the rows in several requests.`;
  return new RowmatchError('limit_exceeded', message, { source: 'input' });
}

/** The body, decompressed. It fails once it passes the limit, and at once if it says that it will. */
export function bodyOf({ body, headers }: Request, maxBodyMB: number): ReadableStream<Uint8Array> | string {
  let room = maxBodyMB * MEGABYTE;
  if (Number(headers.get('content-length')) > room) throw tooLarge(maxBodyMB);
  const coding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  if (coding !== 'identity' && coding !== 'gzip') throw new Problem(415, 'Content-Encoding must be gzip or absent.');
  if (!body) return '';

  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    reader ??= (coding === 'gzip' ? body?.pipeThrough(new DecompressionStream('gzip')) : body)?.getReader();
    const chunk = (await reader?.read())?.value;
    if (!chunk) return controller.close();
    room -= chunk.length;
    if (room < 0) throw tooLarge(maxBodyMB);
    controller.enqueue(chunk);
  }
  // A cancel is not passed on: that could close the connection before the caller hears what was wrong.
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}
