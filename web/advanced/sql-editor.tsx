import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Problem } from '../ui/notice.tsx';
import { useTask } from '../ui/use-task.ts';
import type { EditorOptions } from './code-mirror.ts';

/** The editor's code is fetched when it is first shown. */
export function SqlEditor(options: EditorOptions): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const { error } = useTask(async (signal) => {
    const { mountEditor } = await import('./code-mirror.ts');
    if (host.current) signal.addEventListener('abort', mountEditor(host.current, options));
  }, []);
  return error ? <Problem error={error} /> : <div class="sql-editor" ref={host} />;
}
