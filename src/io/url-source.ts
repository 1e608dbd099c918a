// Reads a URL so that part of a file never passes for all of it, and a silent server never holds a run for ever.

import { follow } from '../base/abort.ts';
import { counted } from '../base/wording.ts';
import type { ByteSource } from './byte-source.ts';
import { codingOf, type Target, targetAfter, targetOf } from './request.ts';

const PARTIAL_CONTENT = 206;
/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface GzipReplies {
  /** Where `fetch` does not notice a gzip reply that is cut: asks again, and inflates the reply strictly. */
  openGzipReply?(target: Target, signal: AbortSignal): Promise<ByteSource | undefined>;
}

export class TimeoutError extends Error {}

export async function within<T>(seconds: number, work: Promise<T>): Promise<T> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    const fail = (): void => reject(new TimeoutError(`nothing came for ${counted(seconds, 'second')}`));
    timer = setTimeout(fail, Math.min(seconds * 1000, LONGEST_TIMER_MS));
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}

/** A reply that ends only by closing its connection looks the same when it is cut. */
function hasNoEnd({ headers }: Response): boolean {
  const isClosing = headers.get('connection')?.toLowerCase() === 'close';
  return isClosing && !headers.has('content-length') && !headers.has('transfer-encoding');
}

/** `seconds` is the longest wait for the answer, and then for each chunk. */
export async function openUrl(
  url: string,
  seconds: number,
  bodyOf: (response: Response) => ByteSource,
  { signal, files }: { signal?: AbortSignal; files?: GzipReplies } = {},
): Promise<ByteSource> {
  const { controller, release } = follow(signal);
  function fail(cause: unknown): never {
    release();
    controller.abort();
    throw cause;
  }
  /** Some servers compress whatever they are asked for, as a bucket does with an object that was stored so. */
  async function checkedBody(response: Response, body: ByteSource): Promise<ByteSource> {
    const coding = codingOf(response);
    const isGzip = coding.endsWith('gzip');
    const strict = isGzip && (await files?.openGzipReply?.(targetAfter(url, response), controller.signal));
    if (strict) return body.close().then(() => strict);
    if (coding === 'identity' || !hasNoEnd(response)) return body;
    throw new Error(
      `the server compresses it (${coding}) and marks no end, so a cut would not show. Have it send a Content-Length.`,
    );
  }
  async function open(): Promise<ByteSource> {
    const target = targetOf(url);
    const response = await fetch(target.url.href, { headers: target.headers, signal: controller.signal });
    if (response.status === PARTIAL_CONTENT) throw new Error('the server sent only a part of it (status 206)');
    const plain = bodyOf(response);
    const body = await checkedBody(response, plain);
    const { mayBeInflated } = plain;
    // The stated length counts the bytes as they were sent.
    let missing = mayBeInflated ? 0 : Number(response.headers.get('content-length'));
    return {
      mayBeInflated,
      async read() {
        const chunk = await within(seconds, body.read()).catch(fail);
        if (!chunk && missing > 0) throw new Error(`it ended ${counted(missing, 'byte')} before its stated length`);
        missing -= chunk?.length ?? 0;
        return chunk;
      },
      close: () => body.close().then(release),
    };
  }
  return within(seconds, open()).catch(fail);
}
