import { computed } from '@preact/signals';
import type { Rule } from 'rowmatch';
import { ruleOf, simplest } from '../job/rules.ts';
import { lookup, patchLookup } from './job.ts';
import { referenceTable } from './tables.ts';

/** A cache file is built with its rule. */
export const isRuleFixed = computed(() => !!lookup.value.reference.cacheFile);

export const rule = computed(() => simplest(referenceTable.value?.cacheFile?.compare ?? ruleOf(lookup.value)));

export function adoptRule(compare: Rule): void {
  patchLookup({ compare: simplest(compare) });
}
