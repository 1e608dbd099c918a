import type { JSX } from 'preact';
import { type Key, keysOf } from '../job/options.ts';
import { textOfRule } from '../job/rules.ts';
import { lookup } from '../state/job.ts';
import { FormatFields, TypeSelect } from './key-type.tsx';
import { changeKey, unpair } from './keys.ts';

function KeyRow({ pair, at }: { pair: Key; at: number }): JSX.Element {
  const editing = { value: pair, onChange: (patch: Partial<Key>) => changeKey(at, patch) };
  return (
    <li>
      <div class="key-row">
        <span class="key-names">
          {pair.input} <span class="quiet">=</span> {pair.reference}{' '}
          {pair.compare && <span class="tag">{textOfRule(pair.compare)}</span>}
        </span>
        <TypeSelect label={`Type of the key ${pair.input}`} isLabelHidden {...editing} />
        <button type="button" class="plain" aria-label={`Unpair ${pair.input}`} onClick={() => unpair(at)}>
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
