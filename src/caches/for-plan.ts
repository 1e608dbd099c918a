import type { CachePlan } from '../job/plan.ts';
import { noCache } from './none.ts';
import type { OnDemandCache, Query } from './on-demand.ts';
import { partialCache } from './partial.ts';

export function cacheFor(plan: CachePlan, query: Query): OnDemandCache {
  return plan.mode === 'partial' ? partialCache(query, plan) : noCache(query);
}
