import type { ComponentChildren, JSX } from 'preact';

interface Props {
  tone: 'problem' | 'warning' | 'hint';
  /** The library writes job options in backticks. */
  text: string;
  /** Buttons that cure it. */
  children?: ComponentChildren;
}

export function Notice({ tone, text, children }: Props): JSX.Element {
  const parts = text.split(/(`[^`]+`)/).map((part, at) => (at % 2 ? <code>{part.slice(1, -1)}</code> : part));
  return (
    <div class={`notice ${tone}`} role={tone === 'problem' ? 'alert' : undefined}>
      <p>{parts}</p>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

export function Problem({ error, children }: { error?: Error; children?: ComponentChildren }): JSX.Element | null {
  return error ? (
    <Notice tone="problem" text={error.message}>
      {children}
    </Notice>
  ) : null;
}
