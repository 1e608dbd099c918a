import { advice, faultyOption, option } from '../../base/advice.ts';
import type { MatchKind } from '../kind.ts';

export const term: MatchKind = {
  label: 'Words and phrases inside it',
  keyType: 'text',
  defaultRule: 'ci',
  hashesAllKeys: true,
  scansText: true,
  computedColumns: () => [
    { column: { name: 'Term' }, comesFirst: true },
    { column: { name: 'Frequency', type: 'integer' }, comesFirst: true },
  ],
  check({ search }, refuseIf) {
    const match = faultyOption('match', 'term');
    refuseIf(
      search?.keys.some(({ split }) => split),
      advice`${match} searches the whole text, so its key takes no ${option('split')}`,
    );
    refuseIf(
      search?.keys[0].rule.switches.ignoreSymbols,
      advice`${match} tells words apart by the symbols between them, so it cannot have ${option('ignoreSymbols')}`,
    );
  },
  load: () => import('./build.ts'),
};
