// What every command does around its work: signals, progress, the report file, messages and the exit status.
import { constants } from 'node:os';
import type { LoadOptions } from '../engine.ts';
import { type ErrorCode, messageOf, RowmatchError } from '../errors.ts';
import { openSink, type Sink } from '../io/sink.ts';
import { encodeText } from '../kernel/cells.ts';
import { STANDARD_STREAM, withNodePlugins } from '../node/plugins.ts';
import { filesOf } from '../plugin.ts';
import { showInvisible } from '../wording.ts';
import { withFlagNames } from './flag-names.ts';
import type { Flags } from './job-from-flags.ts';
import { progressBar } from './progress-bar.ts';

export const EXIT_DATA = 1;
export const EXIT_USAGE = 2;
/** Shells report death by a signal as this plus its number. */
const EXIT_SIGNAL_BASE = 128;
const USAGE_CODES: ErrorCode[] = [
  'invalid_job',
  'unknown_column',
  'ambiguous_column',
  'type_mismatch',
  'invalid_key_type',
];

export interface Outcome {
  /** For --report. */
  result: unknown;
  /** For standard output and for standard error. */
  printed?: string[];
  summary?: string[];
}

export interface Session extends Pick<LoadOptions, 'signal' | 'onProgress'> {
  /** Words a message for the way that the job was given. */
  reword(message: string): string;
}

const asText = (lines: string[]): string => lines.map((line) => `${showInvisible(line)}\n`).join('');
const open = (path: string): Promise<Sink> => openSink(path, filesOf(withNodePlugins({ use: [] }).use));

async function writeWhole(sink: Sink | undefined, text: string): Promise<void> {
  try {
    await sink?.write(encodeText(text));
    await sink?.flush();
    await sink?.commit();
  } catch (error) {
    await sink?.abort(error);
    throw error;
  }
}

export async function print(text: string): Promise<void> {
  await writeWhole(await open(STANDARD_STREAM), text);
}

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

function isClosedPipe(error: unknown): boolean {
  return (
    error instanceof RowmatchError &&
    error.file === STANDARD_STREAM &&
    (error.cause as { code?: string })?.code === 'EPIPE'
  );
}

export async function perform(
  flags: Flags,
  usesFlags: boolean,
  work: (session: Session) => Promise<Outcome>,
): Promise<void> {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      process.exitCode = EXIT_SIGNAL_BASE + constants.signals[name];
      controller.abort();
    });
  }
  const bar = progressBar(!flags.quiet);
  const reword = (message: string, source?: RowmatchError['source']): string =>
    usesFlags ? withFlagNames(message, source) : message;
  let report: Sink | undefined;
  try {
    // Opened first, so that a report that cannot be written stops the command before it changes anything.
    report = flags.report ? await open(flags.report) : undefined;
    const { result, printed, summary = [] } = await work({ signal: controller.signal, onProgress: bar.update, reword });
    bar.clear();
    await writeWhole(report, asJson(result));
    report = undefined;
    if (printed && flags.report !== STANDARD_STREAM) await print(asText(printed));
    if (!flags.quiet) process.stderr.write(asText(summary.map((line) => reword(line))));
  } catch (error) {
    bar.clear();
    if (isClosedPipe(error)) return report?.abort(error);
    const known = error instanceof RowmatchError ? error.toJSON() : undefined;
    const message = reword(messageOf(error), known?.source);
    process.stderr.write(asText([`rowmatch: ${message}`]));
    process.exitCode ||= known && USAGE_CODES.includes(known.code) ? EXIT_USAGE : EXIT_DATA;
    await writeWhole(report, asJson({ error: { ...known, message } })).catch(() => {});
  }
}
