import type { JSX } from 'preact';
import { type Key, keysOf } from '../job/options.ts';
import { textOfRule } from '../job/rules.ts';
import { lookup } from '../state/job.ts';
import { FormatFields, TypeSelect } from './key-type.tsx';
import { changeKey, unpair } from './keys.ts';
import { focusColumn } from './pairing.tsx';

function KeyRow({ pair, at }: { pair: Key; at: number }): JSX.Element {
  const editing = { value: pair, onChange: (patch: Partial<Key>) => changeKey(at, patch) };
  function remove(): void {
    // The button is about to go, and the keyboard's focus would go with it.
    focusColumn({ side: 'input', name: pair.input });
    unpair(at);
  }
  return (
    <li>
      <div class="key-row">
        <span class="key-names">
          {pair.input} <span class="quiet">=</span> {pair.reference}{' '}
          {pair.compare && <span class="tag">{textOfRule(pair.compare)}</span>}
        </span>
        <TypeSelect label={`Type of the key ${pair.input}`} isLabelHidden {...editing} />
        <button type="button" class="plain" aria-label={`Unpair ${pair.input}`} onClick={remove}>
          Unpair
        </button>
      </div>
      <FormatFields {...editing} />
    </li>
  );
}

export function KeyList(): JSX.Element {
  return (
    <ul class="key-list" aria-label="Keys">
      {keysOf(lookup.value).map((pair, at) => (
        <KeyRow key={at} pair={pair} at={at} />
      ))}
    </ul>
  );
}
