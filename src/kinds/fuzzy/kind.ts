import type { MatchKind } from '../kind.ts';

export const fuzzy: MatchKind = {
  label: 'The most similar key',
  keyType: 'text',
  defaultRule: 'loose',
  keyOption: 'minSimilarity',
  lookupOption: 'fuzzy',
  hashesAllKeys: true,
  isApproximate: true,
  computedColumns(keys) {
    const each = keys.length > 1 ? keys.map(({ inputs }) => `_Similarity_${inputs.join('_')}`) : [];
    return ['_Similarity', '_Confidence', ...each].map((name) => ({
      column: { name, type: 'decimal', scale: 3 },
      otherwise: '1.000',
    }));
  },
  givesSeveral: (level) => (level.fuzzy?.maxMatches ?? 1) > 1,
  load: () => import('./build.ts'),
};
