import type { MatchKind } from '../kind.ts';

export const prefix: MatchKind = {
  label: 'The longest key that starts it',
  keyType: 'text',
  normalizer: { order: 'forward' },
  keyOption: 'boundary',
  load: () => import('./build.ts'),
};
