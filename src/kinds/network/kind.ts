import type { Kind } from '../kind.ts';

export const network: Kind = {
  label: 'The narrowest network that holds it',
  keyType: 'ip',
  normalizer: { isBlock: true },
  load: () => import('./build.ts'),
};
