import type { Kind } from '../kind.ts';

export const suffix: Kind = {
  label: 'The longest key that ends it',
  keyType: 'text',
  normalizer: { order: 'backward' },
  keyOption: 'boundary',
  load: () => import('./build.ts'),
};
