// A SELECT over the reference file, which then takes the file's place.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Reference } from 'rowmatch';
import type { Params } from '../job/options.ts';
import { mainFileOf } from '../job/paths.ts';
import { files, job, lookup, patchLookup } from '../state/job.ts';
import { readTable, referenceColumns, type Table } from '../state/tables.ts';
import { TextField } from '../ui/fields.tsx';
import { Notice, Problem } from '../ui/notice.tsx';
import { PreviewTable } from '../ui/preview-table.tsx';
import { useAction } from '../ui/use-task.ts';
import { SqlEditor } from './sql-editor.tsx';

const FIRST_QUERY = 'select *\nfrom reference';
const PREVIEW_ROWS = 30;
/** A `$name`, or else a string, a quoted name or a comment, inside which it would mean nothing. */
const PARAMETER = /'[^']*'|"[^"]*"|--.*|\$([a-z_]\w*)/gi;

const parametersOf = (sql: string): string[] => [
  ...new Set([...sql.matchAll(PARAMETER)].flatMap(([, name]) => name ?? [])),
];

function QueryForm({ reference, first }: { reference: Reference; first: string }): JSX.Element {
  const [sql, setSql] = useState(first);
  const [values, setValues] = useState<Params>(reference.params ?? {});
  const trial = useAction<{ table: Table; rows: number }>();
  const tables = reference.tables ?? (reference.sql ? {} : { reference });
  const names = parametersOf(sql);
  const given = Object.entries(values).filter(([name, value]) => names.includes(name) && value !== undefined);
  const drafted = { sql, tables, params: given.length > 0 ? Object.fromEntries(given) : undefined };
  const isInUse = reference.sql === sql && JSON.stringify(reference.params) === JSON.stringify(drafted.params);
  const attempt = (rows: number): void =>
    trial.start(async () => ({
      rows,
      table: await readTable(drafted, { files: files.value, params: job.value.params }, rows),
    }));

  return (
    <>
      <SqlEditor first={first} columns={{ [Object.keys(tables)[0]]: referenceColumns.value }} onChange={setSql} />
      <div class="fields">
        {names.map((name) => (
          <TextField
            key={name}
            label={`Value of $${name}`}
            placeholder={job.value.params?.[name]?.toString()}
            value={values[name]?.toString()}
            onChange={(value) => setValues({ ...values, [name]: value as string })}
          />
        ))}
      </div>
      <div class="row">
        <button type="button" onClick={() => attempt(0)}>
          Check
        </button>
        <button type="button" onClick={() => attempt(PREVIEW_ROWS)}>
          Preview
        </button>
        <button type="button" disabled={isInUse} onClick={() => patchLookup({ reference: drafted })}>
          {isInUse ? 'In use' : 'Use this query'}
        </button>
        {reference.tables && (
          <button type="button" class="plain" onClick={() => patchLookup({ reference: mainFileOf(reference) })}>
            Use the file
          </button>
        )}
      </div>
      {trial.isBusy && (
        <p class="quiet" aria-busy="true">
          Asking DuckDB…
        </p>
      )}
      <Problem error={trial.error} />
      {trial.value?.rows === 0 && (
        <Notice tone="hint" text={`The query is valid. It gives ${trial.value.table.columns.join(', ')}.`} />
      )}
      {trial.value?.rows === PREVIEW_ROWS && <PreviewTable label="First rows of the query" table={trial.value.table} />}
    </>
  );
}

export function Query(): JSX.Element {
  const { reference } = lookup.value;
  const [isWriting, setWriting] = useState(false);
  if (typeof reference.sql === 'object') return <p class="quiet">The query is in the file {reference.sql.file}.</p>;
  return (
    <>
      <p class="quiet">
        Filter or reshape the reference with one SELECT, run here by DuckDB. Write <code>$name</code> for a parameter.
      </p>
      {reference.sql || isWriting ? (
        <QueryForm reference={reference} first={reference.sql ?? FIRST_QUERY} />
      ) : (
        <button type="button" onClick={() => setWriting(true)}>
          Write a query
        </button>
      )}
    </>
  );
}
