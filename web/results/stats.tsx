import type { JSX } from 'preact';
import type { Result } from '../state/run.ts';
import { lookupLabel } from '../ui/controls.ts';
import { Notice } from '../ui/notice.tsx';
import { Scroller } from '../ui/scroller.tsx';
import { type LevelReport, statsOf } from './level-stats.ts';
import { SideDownloads } from './side-downloads.tsx';

function rowsOf(level: LevelReport, name: string): Record<string, string | undefined>[] {
  const row = { Lookup: name, Cache: level.cache, ...statsOf(level) };
  return [row, ...(level.fallback ? rowsOf(level.fallback, '↳ fallback') : [])];
}

export function Stats({ result }: { result: Result }): JSX.Element {
  const { report, job } = result;
  const rows = report.lookups.flatMap((level, at) => rowsOf(level, lookupLabel(job.lookups[at], at)));
  const headings = Object.keys(rows[0]).filter((heading) => rows.some((row) => row[heading]));
  return (
    <div class="group">
      {report.warnings.map(({ message, cures }) => (
        <Notice key={message} tone="warning" text={message} cures={cures} />
      ))}
      <Scroller label="Statistics of the run">
        <table class="stats">
          <thead>
            <tr>
              {headings.map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, at) => (
              <tr key={at}>
                {headings.map((heading) => (
                  <td key={heading}>{row[heading]}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <SideDownloads result={result} />
    </div>
  );
}
