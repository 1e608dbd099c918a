import type { JSX } from 'preact';
import type { Rule } from 'rowmatch';
import { textOfRule } from '../job/rules.ts';
import { adoptRule, isRuleFixed, rule } from '../state/rule.ts';
import { labelOf } from './side-by-side.ts';

export const isInUse = (given: Rule): boolean => textOfRule(given) === textOfRule(rule.value);

export function AdoptButton({ given }: { given: Rule }): JSX.Element {
  const isOwn = isInUse(given);
  return (
    <button
      type="button"
      class="adopt"
      aria-label={isOwn ? `In use: ${labelOf(given)}` : `Use ${labelOf(given)}`}
      aria-pressed={isOwn}
      disabled={isRuleFixed.value}
      onClick={() => adoptRule(given)}
    >
      {isOwn ? 'In use' : 'Use'}
    </button>
  );
}
