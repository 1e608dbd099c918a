import type { JSX } from 'preact';
import { SWITCHES, simplest, switchesOf } from '../job/rules.ts';
import { adoptRule, lookup, rule } from '../state/job.ts';
import { Check } from '../ui/fields.tsx';

export function RuleSwitches(): JSX.Element {
  const switches = switchesOf(rule.value);
  return (
    <fieldset class="chips" disabled={!!lookup.value.reference.cacheFile}>
      <legend>Ignore</legend>
      {SWITCHES.map(({ label, isOn, set }) => (
        <Check
          key={label}
          look="chip"
          label={label}
          checked={isOn(switches)}
          onChange={(on) => adoptRule(simplest({ ...switches, ...set(on) }))}
        />
      ))}
    </fieldset>
  );
}
