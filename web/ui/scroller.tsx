import type { ComponentChildren, JSX } from 'preact';

/** A box that scrolls, also by keyboard. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
    <section class="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
