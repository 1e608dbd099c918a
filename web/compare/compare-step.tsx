import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { hasKeys, lookup } from '../state/job.ts';
import { Segments } from '../ui/segments.tsx';
import { Step } from '../ui/step.tsx';
import { CachesView } from './caches-view.tsx';
import { KeyView } from './key-view.tsx';
import { RulesView } from './rules-view.tsx';

const VIEWS = { Rules: RulesView, 'Try a key': KeyView, 'Full or partial cache': CachesView };
type ViewName = keyof typeof VIEWS;

export function CompareStep(): JSX.Element {
  const [chosen, choose] = useState<ViewName>('Rules');
  const names = (Object.keys(VIEWS) as ViewName[]).filter(
    (name) => VIEWS[name] !== CachesView || !lookup.value.reference.cacheFile,
  );
  const shown = names.includes(chosen) ? chosen : names[0];
  const View = VIEWS[shown];
  const aside = (
    <div class="end">
      <Segments label="View" choices={names.map((name) => [name, name])} value={shown} onChange={choose} />
    </div>
  );
  return (
    <Step number={5} title="Compare" aside={aside}>
      {hasKeys.value ? (
        <View />
      ) : (
        <p class="quiet">Once two columns are paired, this shows what each rule would match.</p>
      )}
    </Step>
  );
}
