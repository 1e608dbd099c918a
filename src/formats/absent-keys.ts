// An object may lack a key, which is then NULL. A key that all objects lack is more likely a mistake.
import { nameOf, type Origin } from '../base/errors.ts';
import type { Warning } from '../base/report.ts';
import { didYouMean, quote, quoteAll } from '../base/wording.ts';

export const MAX_LISTED_MEMBERS = 1000;

/** The member of a first object that seems to hold the rows. */
export function wrapperIn(object: Record<string, unknown>): string | undefined {
  return Object.entries(object).find(([, value]) => Array.isArray(value) && value[0] instanceof Object)?.[0];
}

export function absentKeyWarnings(
  keys: string[],
  members: string[],
  wrapper: string | undefined,
  origin: Origin,
): Warning[] {
  return [...new Set(keys)].map((key) => {
    const problem = `No object in ${nameOf(origin)} has the key ${quote(key)}, so it is NULL in every row.`;
    const cure = wrapper ? ` If the rows are those in ${quote(wrapper)}, give that array alone.` : '';
    const found = `Members found: ${quoteAll(members) || 'none'}.${didYouMean(key, members)}`;
    return { code: 'absent_key', message: `${problem} ${found}${cure}` };
  });
}
