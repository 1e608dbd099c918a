// POST: a file of rows in, and the outputs that the caller names out.

import { RowmatchError } from '../../base/errors.ts';
import type { Report } from '../../base/report.ts';
import { OUTPUT_NAMES } from '../../exec/outputs.ts';
import { gunzip } from '../../io/byte-source.ts';
import type { OutputOptions } from '../../job/schema.ts';
import { type BodyType, isForm, typeOfAnswer, typeOfBody, typeOfFile } from './media-types.ts';
import { MEGABYTE, type Settings } from './options.ts';
import { Problem, problemOf } from './problem.ts';
import { largeReads } from './remote-files.ts';
import { respond, responseBody, writeParts } from './response-body.ts';
import type { WithLease } from './versions.ts';

const CODINGS = ['identity', 'gzip'];

type Bytes = ReadableStream<Uint8Array>;

export interface Upload {
  type: BodyType;
  data: Bytes | string;
  form?: FormData;
}

function tooLarge(limitMB: number): RowmatchError {
  const message = `The body is larger than the limit of ${limitMB} MB. Send the rows in several requests.`;
  return new RowmatchError('limit_exceeded', message, { source: 'input' });
}

/** The bytes, decompressed. They fail once they pass the limit. */
function limited(bytes: Bytes, isGzip: boolean, limitMB: number): Bytes {
  let bytesLeft = limitMB * MEGABYTE;
  const source = isGzip ? gunzip(largeReads(bytes)) : largeReads(bytes);
  async function pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const chunk = await source.read();
    if (!chunk) return controller.close();
    bytesLeft -= chunk.length;
    if (bytesLeft < 0) throw tooLarge(limitMB);
    controller.enqueue(chunk.slice());
  }
  // A cancel is not passed on: that could close the connection before the caller hears what was wrong.
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** It fails at once if it says that it will pass the limit. */
function bodyOf({ body, headers }: Request, limitMB: number): Bytes | string {
  if (Number(headers.get('content-length')) > limitMB * MEGABYTE) throw tooLarge(limitMB);
  const coding = headers.get('content-encoding')?.toLowerCase() ?? 'identity';
  if (!CODINGS.includes(coding)) throw new Problem(415, `Content-Encoding must be ${CODINGS.join(' or ')}.`);
  return body ? limited(body, coding === 'gzip', limitMB) : '';
}

/** A browser reads nothing until it has sent everything, so a form is taken whole before its result starts. */
async function formOf(request: Request, limitMB: number): Promise<FormData> {
  const body = bodyOf(request, limitMB);
  const headers = { 'content-type': request.headers.get('content-type') ?? '' };
  try {
    // Read here, since a runtime's parser may put an error of its own in the place of the stream's.
    const chunks: BlobPart[] = [];
    const keep = (chunk: Uint8Array): void => void chunks.push(chunk as BlobPart);
    if (typeof body !== 'string') await body.pipeTo(new WritableStream({ write: keep }));
    return await new Response(new Blob(chunks.splice(0)), { headers }).formData();
  } catch (error) {
    if (error instanceof RowmatchError) throw problemOf(error);
    throw new Problem(400, 'The body is not a whole form in multipart/form-data.');
  }
}

/** The file that a POST brings: its body, or the one file of an HTML form. */
async function uploadOf(request: Request, { maxBodyMB, maxFormMB }: Settings): Promise<Upload> {
  if (!isForm(request.headers)) return { type: typeOfBody(request.headers), data: bodyOf(request, maxBodyMB) };
  const form = await formOf(request, Math.min(maxBodyMB, maxFormMB));
  const files: File[] = [];
  form.forEach((value) => {
    // A file input that was left empty sends a file with no name.
    if (typeof value !== 'string' && value.name) files.push(value);
  });
  if (files.length !== 1) throw new Problem(400, `The form must have one file, and it has ${files.length}.`);
  const [file] = files;
  return { form, type: typeOfFile(file), data: limited(file.stream(), /\.gz$/i.test(file.name), maxBodyMB) };
}

function chosenOutputs({ url }: Request, form?: FormData): string[] {
  const query = new URL(url).searchParams.getAll('output');
  const field = form?.getAll('output').filter((value) => typeof value === 'string');
  const chosen = (query.length > 0 ? query.join() : field?.join() || 'match').split(',');
  if (OUTPUT_NAMES.filter((name) => chosen.includes(name)).length === chosen.length) return chosen;
  throw new Problem(400, `The query's output must be one of ${OUTPUT_NAMES.join(', ')}, or several with commas.`);
}

export async function answerPost(request: Request, withLease: WithLease, settings: Settings): Promise<Response> {
  const { input = {}, output = {}, onBadRow, onReport } = settings;
  const { type: sent, data, form } = await uploadOf(request, settings);
  const chosen = chosenOutputs(request, form);
  const wanted = typeOfAnswer(request.headers, sent, chosen.length > 1);
  const file = {
    ...input,
    data,
    format: sent.format,
    delimiter: sent.delimiter ?? input.delimiter,
    encoding: sent.charset ?? input.encoding,
  };
  const delimiter = wanted.delimiter ?? output.delimiter ?? (sent.delimiter && ',');
  const type = wanted.format === 'csv' ? `${wanted.name}; charset=utf-8` : wanted.name;
  const parts = chosen.map((name) => ({ name, fileName: `${name}.${wanted.extension}`, type }));
  const boundary = parts.length > 1 ? crypto.randomUUID() : undefined;

  const body = await responseBody(settings.stallSeconds, (stream) =>
    withLease(async ({ lookup }) => {
      function run(streams: WritableStream<Uint8Array>[]): Promise<Report> {
        const outputs: OutputOptions = { ...output, format: wanted.format, delimiter };
        for (const name of OUTPUT_NAMES) outputs[name] = streams[chosen.indexOf(name)] ?? new WritableStream();
        return lookup.run(file, { output: outputs, onBadRow, signal: request.signal });
      }
      const report = await (boundary ? writeParts(stream, boundary, parts, run) : run([stream]));
      onReport?.(report, request);
    }),
  );
  if (boundary) return respond(body, `multipart/form-data; boundary=${boundary}`);
  const response = respond(body, type);
  if (form) response.headers.set('content-disposition', `attachment; filename="${parts[0].fileName}"`);
  return response;
}
