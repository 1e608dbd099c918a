import type { ComponentChildren, JSX } from 'preact';
import type { Cure, RowmatchError } from 'rowmatch';
import { type Advice, partsOf } from '../library.ts';
import { job } from '../state/job.ts';
import { controlFor, labelFor } from './controls.ts';

interface Props {
  tone: 'problem' | 'warning' | 'hint';
  /** Stands before the text, in bold. */
  lead?: string;
  text: string;
  /** The options that the text names. */
  cures?: Cure[];
  /** Buttons that cure it. */
  children?: ComponentChildren;
}

/** A job's word for a lookup with no name or for a rule; or else quoted text, which is the user's. */
const JOB_WORDS = /"(?:[^"\\]|\\.)*"|(?<!\S)lookup(\d+)(?![\w-]|\.\w)|the rule ([\w+=]+)/g;

function inPageWords(text: string): string {
  return text.replace(JOB_WORDS, (whole, number, rule, at) => {
    if (rule) return `“${labelFor('compare')}: ${rule}”`;
    if (!number) return whole;
    if (job.peek().lookups.length > 1) return `Lookup ${number}`;
    return at === 0 ? 'The lookup' : 'the lookup';
  });
}

/** An option is named by its control, or else as a job file has it. */
function shown({ message, cures }: Advice): ComponentChildren {
  if (cures.length === 0) return inPageWords(message);
  const controls = cures.map(controlFor);
  return controls.every(Boolean) ? <q>{controls.join(' and ')}</q> : <code>{message.replaceAll('`', '')}</code>;
}

export function Notice({ tone, lead, text, cures, children }: Props): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'problem' ? 'alert' : undefined}>
      <p>
        {lead && <strong>{lead} </strong>}
        {partsOf({ message: text, cures }).map(shown)}
      </p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

export function Problem({ error, children }: { error?: Error; children?: ComponentChildren }): JSX.Element | null {
  return error ? (
    <Notice tone="problem" text={error.message} cures={(error as Partial<RowmatchError>).cures}>
      {children}
    </Notice>
  ) : null;
}
