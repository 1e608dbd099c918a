import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { PostgreSQL, sql } from '@codemirror/lang-sql';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export interface EditorOptions {
  first: string;
  /** By table, for completion. */
  columns: Record<string, string[]>;
  onChange(text: string): void;
}

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--accent-text)', fontWeight: '600' },
  { tag: [tags.string, tags.number], color: 'var(--warning-text)' },
  { tag: tags.comment, color: 'var(--quiet)' },
]);

const theme = EditorView.theme({
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)' },
  '.cm-content': { minHeight: '5em', caretColor: 'var(--text) !important' },
  '.cm-tooltip': { background: 'var(--surface)', border: '1px solid var(--line)' },
});

/** Gives the function that removes the editor. */
export function mountEditor(host: HTMLElement, { first, columns, onChange }: EditorOptions): () => void {
  const view = new EditorView({
    // In a shadow root its styles need no inline style sheet, which the page's security policy forbids.
    parent: host.attachShadow({ mode: 'open' }),
    doc: first,
    extensions: [
      sql({ dialect: PostgreSQL, schema: columns, defaultTable: Object.keys(columns)[0] }),
      [history(), autocompletion(), keymap.of([...defaultKeymap, ...historyKeymap])],
      [syntaxHighlighting(colours), theme, EditorView.lineWrapping],
      EditorView.contentAttributes.of({ 'aria-label': 'SQL query' }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
    ],
  });
  return () => view.destroy();
}
