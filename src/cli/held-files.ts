// Keeps the finished files of a command out of place until its report is written, since that can still fail.
import { wrapError } from '../base/errors.ts';
import type { Files } from '../io/files.ts';
import type { Sink } from '../io/sink.ts';

export interface HeldFiles {
  /** What these create is not replaced before `commit`. */
  files: Files;
  commit(): Promise<void>;
  abort(reason: unknown): Promise<void>;
}

export function holdFiles(files: Files): HeldFiles {
  const finished: { file: string; sink: Sink }[] = [];
  async function create(file: string): Promise<Sink> {
    const sink = await files.create(file);
    return { ...sink, commit: async () => void finished.push({ file, sink }) };
  }
  return {
    files: { ...files, create },
    async commit() {
      for (const { file, sink } of finished) {
        await sink.commit().catch((cause) => {
          throw wrapError(cause, 'io_failed', `Cannot write ${file}`, { file });
        });
      }
    },
    abort: async (reason) => void (await Promise.all(finished.map(({ sink }) => sink.abort(reason)))),
  };
}
