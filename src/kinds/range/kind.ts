import { advice, option } from '../../base/advice.ts';
import type { MatchKind } from '../kind.ts';

export const range: MatchKind = {
  label: 'The range that holds it',
  check({ range: { from, to, toExclusive, offsets, emptyBound } = {}, cache, isLive }, refuseIf) {
    const fullCache = option('cache', 'full');
    refuseIf(!from && !to, advice`a ${option('range')} needs from, to or both`);
    refuseIf(toExclusive && !to, advice`${option('toExclusive')} needs a range with to`);
    refuseIf(!(from && to) && cache.mode !== 'full', advice`a range with one bound needs ${fullCache}`);
    refuseIf(
      isLive && (offsets || emptyBound === 'skip'),
      advice`a database compares its bounds as they are. Prepare them in ${option('sql')}, or use ${fullCache}`,
    );
  },
  load: () => import('./build.ts'),
};
