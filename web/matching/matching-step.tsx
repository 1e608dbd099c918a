import type { JSX } from 'preact';
import { Advanced } from '../advanced/advanced.tsx';
import { lookup, patchLookup } from '../state/job.ts';
import { referenceTable } from '../state/tables.ts';
import { controlOf } from '../ui/controls.ts';
import { Select } from '../ui/fields.tsx';
import { Step } from '../ui/step.tsx';
import { CacheChoice } from './cache-choice.tsx';
import { RuleChoice } from './rule-choice.tsx';

export function MatchingStep(): JSX.Element {
  const { noMatch = 'fail', duplicates = 'first', reference } = lookup.value;
  return (
    <Step number={3} title="Matching">
      <RuleChoice />
      {(!reference.cacheFile || referenceTable.value?.cacheFile?.paged) && <CacheChoice />}
      <div class="group fields wide">
        <Select {...controlOf('noMatch')} value={noMatch} onChange={(chosen) => patchLookup({ noMatch: chosen })} />
        <Select
          {...controlOf('duplicates')}
          value={duplicates}
          onChange={(chosen) => patchLookup({ duplicates: chosen })}
        />
      </div>
      <Advanced />
    </Step>
  );
}
