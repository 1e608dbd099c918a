// The keys behind the bars: those that depend on the rule, those that no rule finds, and those that a rule merges.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count, counted } from '../ui/numbers.ts';
import { Scroller } from '../ui/scroller.tsx';
import { Segments } from '../ui/segments.tsx';
import { CollisionsTable, DifferencesTable, UnmatchedTable } from './finding-tables.tsx';
import { REASON_LABELS, type Reason } from './reasons.tsx';
import type { SideBySide } from './side-by-side.ts';

type ListName = keyof SideBySide['totals'];

const LISTS: Record<ListName, { title: string; ifEmpty: string }> = {
  differences: { title: 'Keys that differ', ifEmpty: 'Every rule gives each row the same answer.' },
  unmatched: { title: 'Never matched', ifEmpty: 'Each key is found by at least one rule.' },
  collisions: {
    title: 'Merged keys',
    ifEmpty: 'No rule merges two reference keys, so a looser rule cannot confuse them.',
  },
};

/** Rows are drawn a page at a time, so that a switch is answered at once. */
const PAGE_ROWS = 25;

function ReasonFilter({
  entries,
  reason,
  onChange,
}: {
  entries: { reasons: Reason[] }[];
  reason?: Reason;
  onChange(reason?: Reason): void;
}): JSX.Element | null {
  const choices = (Object.keys(REASON_LABELS) as Reason[]).flatMap((each): [Reason, string][] => {
    const { length } = entries.filter(({ reasons }) => reasons.includes(each));
    return length > 0 ? [[each, `${REASON_LABELS[each]} (${length})`]] : [];
  });
  if (choices.length === 0) return null;
  return (
    <Segments<Reason | undefined>
      label="Reason"
      look="chips"
      choices={[[undefined, 'Any reason'], ...choices]}
      value={reason}
      onChange={onChange}
    />
  );
}

function List({ name, comparison }: { name: ListName; comparison: SideBySide }): JSX.Element {
  const [wanted, setWanted] = useState<Reason | undefined>(undefined);
  const [most, setMost] = useState(PAGE_ROWS);
  const withReasons = name === 'collisions' ? [] : comparison[name];
  const reason = withReasons.some(({ reasons }) => wanted && reasons.includes(wanted)) ? wanted : undefined;
  const filtered = <T extends { reasons: Reason[] }>(entries: T[]): T[] =>
    entries.filter(({ reasons }) => !reason || reasons.includes(reason));
  const { length } = name === 'collisions' ? comparison.collisions : filtered<{ reasons: Reason[] }>(withReasons);
  const [listed, total] = [comparison[name].length, comparison.totals[name]];
  if (total === 0) return <p class="quiet">{LISTS[name].ifEmpty}</p>;
  return (
    <>
      {name === 'collisions' && (
        <p class="quiet">
          The risk of a looser rule: it takes these reference keys for one, and only one of their rows is used.
        </p>
      )}
      <ReasonFilter entries={withReasons} reason={reason} onChange={setWanted} />
      <Scroller label={LISTS[name].title}>
        {name === 'differences' && (
          <DifferencesTable comparison={comparison} entries={filtered(comparison.differences).slice(0, most)} />
        )}
        {name === 'unmatched' && <UnmatchedTable entries={filtered(comparison.unmatched).slice(0, most)} />}
        {name === 'collisions' && <CollisionsTable entries={comparison.collisions.slice(0, most)} />}
      </Scroller>
      <div class="row spread">
        {total > listed && (
          <p class="quiet">
            The first {count(listed)} of {counted(total, 'key')} are listed
            {name === 'collisions' ? '' : ', by their number of rows'}.
          </p>
        )}
        {length > most && (
          <button type="button" onClick={() => setMost(most + 2 * PAGE_ROWS)}>
            Show more
          </button>
        )}
      </div>
    </>
  );
}

export function Findings({ comparison }: { comparison: SideBySide }): JSX.Element {
  const [name, show] = useState<ListName>('differences');
  const tabs = (Object.keys(LISTS) as ListName[]).map((each): [ListName, JSX.Element] => {
    const total = comparison.totals[each];
    return [
      each,
      <>
        {LISTS[each].title} <span class={each === 'collisions' && total > 0 ? 'tag risk' : 'tag'}>{count(total)}</span>
      </>,
    ];
  });
  return (
    <div class="findings">
      <Segments label="Findings" look="tabs" choices={tabs} value={name} onChange={show} />
      <List key={name} name={name} comparison={comparison} />
    </div>
  );
}
