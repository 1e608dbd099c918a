import type { JSX } from 'preact';
import type { Table } from '../state/tables.ts';
import { DrawnText } from './drawn-text.tsx';
import { Scroller } from './scroller.tsx';

const SHOWN_ROWS = 30;
const SHOWN_COLUMNS = 100;

type Props = { label: string; table: Table; keys?: string[] };

export function PreviewTable({ label, table, keys = [] }: Props): JSX.Element {
  const columns = table.columns.slice(0, SHOWN_COLUMNS);
  const classes = columns.map((name) => (keys.includes(name) ? 'key' : undefined));
  return (
    <Scroller label={label}>
      <table class="data">
        <thead>
          <tr>
            {columns.map((name, at) => (
              <th key={at} class={classes[at]}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.slice(0, SHOWN_ROWS).map((row, line) => (
            <tr key={line}>
              {columns.map((_, at) => (
                <td key={at} class={classes[at]}>
                  <DrawnText text={row[at] ?? ''} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
