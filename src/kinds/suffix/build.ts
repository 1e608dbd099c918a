// A suffix is a prefix of a key that is read backwards.
import { advice, option } from '../../base/advice.ts';
import { type Warning, warningOf } from '../../base/report.ts';
import { quote } from '../../base/wording.ts';
import type { KindCode, LoadedRows } from '../../indexes/index.ts';
import { narrowestIndex } from '../../indexes/intervals.ts';
import { entriesOf, originalKeyAt } from '../../kernel/entries.ts';
import { BOUNDS_PREFIX } from '../../kernel/generated.ts';

const DOMAIN = /^[\p{L}\d-]+(?:\.[\p{L}\d-]+)*\.\p{L}{2,}$/u;

/** `example.org` is also a suffix of `notexample.org`, which someone with a list of domains seldom means. */
function domainWarnings({ kernel, table, layout: { search, origin } }: LoadedRows): Warning[] {
  const [first] = entriesOf(kernel, table);
  if (search?.keys[0].plan.boundary || !first) return [];
  const key = originalKeyAt(kernel, first).key.at(-1)?.trim() ?? '';
  if (!DOMAIN.test(key)) return [];
  const message = advice`The suffix ${quote(key)} also finds ${quote(`not${key}`)}. To find only a domain and its
    subdomains, set ${option('boundary', '.')}.`;
  return [warningOf('suffix_without_boundary', origin, message)];
}

export const code: KindCode = {
  index(rows) {
    const warnings = domainWarnings(rows);
    const loaded = narrowestIndex(rows, BOUNDS_PREFIX);
    return { ...loaded, warnings: [...loaded.warnings, ...warnings] };
  },
};
