import type { Kind } from '../kind.ts';

export const prefix: Kind = {
  label: 'The longest key that starts it',
  keyType: 'text',
  normalizer: { order: 'forward' },
  keyOption: 'boundary',
  load: () => import('./build.ts'),
};
