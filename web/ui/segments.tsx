import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Props<T> {
  label: string;
  choices: [T, ComponentChildren][];
  value: T;
  look?: 'segments' | 'tabs' | 'chips';
  onChange(value: T): void;
}

/** One of a few. They are radio buttons, whatever they look like, so the arrow keys move among them. */
export function Segments<T>({ label, choices, value, look = 'segments', onChange }: Props<T>): JSX.Element {
  const name = useId();
  return (
    <div class={look} role="radiogroup" aria-label={label}>
      {choices.map(([choice, text]) => (
        <label key={choice} class={look === 'chips' ? 'chip' : undefined}>
          <input type="radio" name={name} checked={choice === value} onChange={() => onChange(choice)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}
