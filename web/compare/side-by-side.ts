import type { CompareOptions, Comparison, FileOptions, LookupOptions, Rule } from 'rowmatch';
import { compareRules } from '../engine/engine.ts';
import { isNamedRule, NAMED_RULES } from '../job/rules.ts';

export interface SideBySide extends Comparison {
  /** The rules as a job states them, in the order of `rules`. */
  given: Rule[];
}

/** The named rules, and after them the user's own if it is another. */
export const rulesBeside = (own: Rule): Rule[] => [...Object.keys(NAMED_RULES), ...(isNamedRule(own) ? [] : [own])];

export async function compareSideBySide(
  input: FileOptions,
  lookups: LookupOptions[],
  options: Omit<CompareOptions, 'use' | 'rules'> & { rules: Rule[] },
): Promise<SideBySide> {
  return { ...(await compareRules(input, lookups, options)), given: options.rules };
}

export const labelOf = (rule: Rule): string => (typeof rule === 'string' ? rule : 'your switches');
