import type { JSX } from 'preact';
import type { Progress } from 'rowmatch';
import { counted } from './numbers.ts';

export function ProgressBar({ progress }: { progress?: Progress }): JSX.Element {
  const { source, rows = 0, bytes = 0, totalBytes } = progress ?? {};
  const doing = source === 'input' ? 'Matching' : 'Loading the reference';
  return (
    <div class="progress">
      {totalBytes ? <progress aria-label={doing} value={bytes} max={totalBytes} /> : <progress aria-label={doing} />}
      <span class="quiet">{rows > 0 ? `${doing}: ${counted(rows, 'row')}` : `${doing}…`}</span>
    </div>
  );
}
