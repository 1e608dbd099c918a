// Serves the R2 objects and URLs of one load to the core as files, and remembers which version of each it read.
import { invalidJob, wrapError } from '../../base/errors.ts';
import { fileNameOf } from '../../formats/file-names.ts';
import { type ByteSource, fromByteStream, fromData, mayBeEncoded } from '../../io/byte-source.ts';
import type { Files } from '../../io/files.ts';
import { failedRequest, type RangeFile, replacedError, urlRanges, type VersionWatcher } from '../../io/ranges.ts';
import { targetOf } from '../../io/request.ts';
import { openUrl, within } from '../../io/url-source.ts';
import { mapReferenceFiles } from '../../job/files.ts';
import type { Reference } from '../../job/schema.ts';

interface RangeOptions {
  range: { offset: number; length: number };
  onlyIf?: { etagMatches: string };
}

/** What is used of an R2 binding. */
export interface Bucket {
  head(key: string): Promise<{ etag: string } | null>;
  /** An object that fails its `onlyIf` comes without a body. */
  get(key: string, options?: RangeOptions): Promise<{ etag: string; size: number; body?: unknown } | null>;
}

export interface RemoteFiles {
  files: Files;
  /** The same reference, with a path in the place of each `url`. */
  adopt(reference: Reference): Reference;
  /** True also where a file has no version to tell by. */
  haveChanged(): Promise<boolean>;
  /** A file that is read by ranges was found replaced, so the version that was opened can answer no more. */
  isGone(): boolean;
}

/** Every first request waits for the load, so a silent server must not hold it for long. */
const TIMEOUT_SECONDS = 30;
const NOT_MODIFIED = 304;
/** workerd gives 4 KB at a time, unless the reader brings a buffer. */
const READ_BYTES = 128 << 10;

export const largeReads = (stream: ReadableStream<Uint8Array>): ByteSource => fromByteStream(stream, READ_BYTES);

const versionOf = ({ headers }: Response): string | null => headers.get('etag') ?? headers.get('last-modified');

/** Not a HEAD, which an address that is signed for GET refuses. */
async function hasUrlChanged(address: string, known: string | null): Promise<boolean> {
  if (known === null) return true;
  const { url, headers } = targetOf(address);
  if (known.endsWith('"')) headers.set('if-none-match', known);
  const response = await fetch(url.href, { headers });
  await response.body?.cancel();
  return response.status !== NOT_MODIFIED && versionOf(response) !== known;
}

const noSuchObject = (): Error => new Error('the bucket has no such object');

function objectRanges(bucket: Bucket, key: string, seconds: number, watcher: VersionWatcher<string>): RangeFile {
  let etag: string | undefined;

  async function request(offset: number, length: number): Promise<Uint8Array> {
    const onlyIf = etag === undefined ? undefined : { etagMatches: etag };
    const object = await bucket.get(key, { range: { offset, length }, onlyIf }).catch(failedRequest);
    if (!object) throw noSuchObject();
    if (!object.body) {
      watcher.onReplaced();
      throw replacedError();
    }
    const bytes = await new Response(object.body as ReadableStream).arrayBuffer().catch(failedRequest);
    if (etag === undefined) watcher.onOpened(object.etag);
    etag = object.etag;
    file.totalBytes = object.size;
    return new Uint8Array(bytes);
  }

  const file: RangeFile = { read: (offset, length) => within(seconds, request(offset, length)) };
  return file;
}

/** What one load knows of a file that its references name. */
interface RemoteFile {
  /** Without one, the path is a key of the bucket. */
  url?: string;
  seconds: number;
  noteVersion(version: string | null): void;
}

async function openWhole(
  path: string,
  { url, seconds, noteVersion }: RemoteFile,
  bucket?: Bucket,
): Promise<ByteSource> {
  if (url) {
    return openUrl(url, seconds, (response) => {
      noteVersion(versionOf(response));
      if (!response.ok || !response.body) return fromData(response);
      return { ...largeReads(response.body), mayBeInflated: mayBeEncoded(response) };
    });
  }
  const object = bucket && (await within(seconds, bucket.get(path)));
  if (!object) throw noSuchObject();
  noteVersion(object.etag);
  const { read, close } = largeReads(object.body as ReadableStream<Uint8Array>);
  return { read: () => within(seconds, read()), close, totalBytes: object.size };
}

/** Notes the path that stands for a URL in `urls`. Messages show the path, so it leaves out what may be secret. */
function pathFor(url: string, urls: Map<string, string>): string {
  const name = fileNameOf({ url }) as string;
  let path = name;
  for (let count = 2; (urls.get(path) ?? url) !== url; count++) path = `(${count}) ${name}`;
  urls.set(path, url);
  return path;
}

export function remoteFiles(bucket: Bucket | undefined): RemoteFiles {
  const urls = new Map<string, string>();
  const timeouts = new Map<string, number | undefined>();
  const versions = new Map<string, string | null>();
  let isGone = false;
  const remoteAt = (path: string): RemoteFile => ({
    url: urls.get(path),
    seconds: timeouts.get(path) ?? TIMEOUT_SECONDS,
    noteVersion: (version) => void versions.set(path, version),
  });

  const adopt = (reference: Reference): Reference =>
    mapReferenceFiles(reference, (given) => {
      const { url, data, ...others } = given;
      const adopted = url && !given.file && data === undefined ? { ...others, file: pathFor(url, urls) } : given;
      if (adopted.file) timeouts.set(adopted.file, reference.timeoutSeconds);
      return adopted;
    });

  function openRanges(path: string): RangeFile {
    const { url, seconds, noteVersion } = remoteAt(path);
    function onReplaced(): void {
      isGone = true;
    }
    return url
      ? urlRanges(url, seconds, { onOpened: (response) => noteVersion(versionOf(response)), onReplaced })
      : objectRanges(bucket as Bucket, path, seconds, { onOpened: noteVersion, onReplaced });
  }

  const etagOf = async (path: string): Promise<string | null> => (await bucket?.head(path))?.etag ?? null;

  async function hasChanged([path, known]: [string, string | null]): Promise<boolean> {
    const { url, seconds } = remoteAt(path);
    const asking = url ? hasUrlChanged(url, known) : etagOf(path).then((etag) => etag !== known);
    return within(seconds, asking).catch((cause) => {
      throw wrapError(cause, 'io_failed', `Cannot look for a new version of ${path}`, { file: path });
    });
  }

  return {
    adopt,
    isGone: () => isGone,
    haveChanged: async () => isGone || (await Promise.all(Array.from(versions, hasChanged))).includes(true),
    files: {
      async exists(path) {
        versions.set(path, await within(remoteAt(path).seconds, etagOf(path)));
        return versions.get(path) !== null;
      },
      open: (path) => openWhole(path, remoteAt(path), bucket),
      openRanges,
      create: () => Promise.reject(invalidJob('A handler writes no files.')),
    },
  };
}
