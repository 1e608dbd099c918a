import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Progress } from 'rowmatch';
import { bindFiles } from '../job/bind-files.ts';
import { RuleSwitches } from '../matching/rule-switches.tsx';
import { rule } from '../state/rule.ts';
import { isQuickToStudy, study } from '../state/study.ts';
import { Cures } from '../ui/cures.tsx';
import { Notice, Problem } from '../ui/notice.tsx';
import { ProgressBar } from '../ui/progress-bar.tsx';
import { useTask } from '../ui/use-task.ts';
import { Findings } from './findings.tsx';
import { RuleBars } from './rule-bars.tsx';
import { compareSideBySide, rulesBeside } from './side-by-side.ts';

/** For each list. The counts are of all rows all the same. */
const MOST_KEYS = 300;

function LiveComparison({ showsProgress }: { showsProgress: boolean }): JSX.Element {
  const [progress, setProgress] = useState<Progress | undefined>(undefined);
  const studied = study.value;
  const rules = rulesBeside(rule.value);
  const { value, error, isBusy } = useTask(
    async (signal) => {
      const { input, lookups } = await bindFiles(studied.job, studied.files);
      const onProgress = showsProgress ? setProgress : undefined;
      return compareSideBySide(input, lookups, {
        rules,
        lookup: studied.name,
        limit: MOST_KEYS,
        onBadRow: 'error-output',
        signal,
        onProgress,
      });
    },
    [studied, JSON.stringify(rules)],
  );
  return (
    <div class="comparison" aria-busy={isBusy}>
      <RuleSwitches />
      {isBusy && (showsProgress || !value) && <ProgressBar progress={progress} />}
      <Problem error={error}>{error && <Cures error={error} />}</Problem>
      {value && <RuleBars comparison={value} />}
      {value && <Findings comparison={value} />}
    </div>
  );
}

export function RulesView(): JSX.Element {
  const [isAsked, setAsked] = useState(false);
  const isQuick = isQuickToStudy(study.value);
  if (isQuick || isAsked) return <LiveComparison showsProgress={!isQuick} />;
  return (
    <Notice tone="hint" text="These files are large, so comparing the rules takes a while. It reads every row once.">
      <button type="button" onClick={() => setAsked(true)}>
        Compare all rows
      </button>
    </Notice>
  );
}
