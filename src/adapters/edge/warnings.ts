// A caller is told the codes of the warnings. Their messages may quote the reference, so those are for the owner.
import type { Warning } from '../../base/report.ts';
import type { Engine } from '../../exec/engine.ts';

export const WARNINGS_HEADER = 'rowmatch-warnings';

export const codesOf = (warnings: Warning[]): string => [...new Set(warnings.map(({ code }) => code))].join(', ');

export function codesOfReferences({ lookups }: Engine): string {
  return codesOf(lookups.flatMap(({ levels }) => levels.flatMap(({ loaded }) => loaded.warnings)));
}

export function withWarnings(response: Response, codes: string): Response {
  if (codes) response.headers.set(WARNINGS_HEADER, codes);
  return response;
}
