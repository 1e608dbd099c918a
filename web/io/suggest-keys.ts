// Guesses the key from the first rows of both tables: by names, by shared values, and by how values are built, which
// still tells something when two samples of large files have no value in common.
export interface SampleColumn {
  name: string;
  cells: (string | null)[];
}

export interface SuggestedKey {
  input: string;
  reference: string;
  /** The grounds for it. */
  isNamedAlike: boolean;
  sharesValues: boolean;
}

interface Profile {
  name: string;
  word: string;
  cells: string[];
  values: Set<string>;
  patterns: Set<string>;
}

const MOST_COLUMNS = 200;
const MOST_KEY_PARTS = 4;
/** Any two columns of small numbers share values, so that says less than shared words do. */
const WEIGHTS = { name: 3, numbers: 2, words: 6, patterns: 0.5 };
/** A pair with less has nothing in common but the look of its values. */
const LEAST_SCORE = 0.6;
/** A reference may repeat a few keys and still be keyed by that column. */
const NEARLY_UNIQUE = 0.8;
/** Between columns of unlike names, numbers tell something only if several are shared, and nearly all that could be. */
const LEAST_NUMBERS = { count: 2, share: 0.8 };
/** A further part must leave this share of the rows that found something, or it is a value and no part of the key. */
const LEAST_STILL_FOUND = 0.5;
const BARE_NAME = /^(id|key|code|no|nr|number|name)$/;
const LETTER = /\p{L}/u;

const wordOf = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const fold = (cell: string | null): string =>
  (cell ?? '').normalize('NFKD').replace(/\p{M}/gu, '').trim().toLowerCase().replace(/^0+\B/, '');
const patternOf = (value: string): string => value.replace(/\p{L}+/gu, 'a').replace(/\d+/g, '9');

function profilesOf(columns: SampleColumn[]): Profile[] {
  const profiles = columns.slice(0, MOST_COLUMNS).map(({ name, cells: given }) => {
    const cells = given.map(fold);
    const values = new Set(cells.filter(Boolean));
    return { name, word: wordOf(name), cells, values, patterns: new Set(Array.from(values, patternOf)) };
  });
  return profiles.filter(({ word }) => word);
}

function shareIn(values: Set<string>, others: Set<string>): number {
  return [...values].filter((value) => others.has(value)).length / (Math.min(values.size, others.size) || 1);
}

/** `subject` is what the reference lists, such as "customer": an input's `customer_id` means its `id`. */
function likeness({ word: input }: Profile, { word: reference }: Profile, subject: string): number {
  const isBare = BARE_NAME.test(reference);
  if (input === subject + reference) return 1;
  if (input === reference) return isBare ? 0.5 : 1;
  if (isBare) return input.startsWith(subject) ? 0.7 : input.endsWith(reference) ? 0.55 : 0;
  if (!input.includes(reference) && !reference.includes(input)) return 0;
  return BARE_NAME.test(input) ? 0.3 : 0.6;
}

const keysOf = (parts: Profile[]): string[] =>
  parts[0].cells.map((_, row) => JSON.stringify(parts.map((part) => part.cells[row])));

function uniqueness(parts: Profile[]): number {
  const keys = keysOf(parts);
  return keys.length === 0 ? 1 : new Set(keys).size / keys.length;
}

/** How many of the input's rows find a row of the reference by these pairs. */
function rowsFound(pairs: { left: Profile; right: Profile }[]): number {
  const known = new Set(keysOf(pairs.map(({ right }) => right)));
  return keysOf(pairs.map(({ left }) => left)).filter((key) => known.has(key)).length;
}

function sharesByChance(left: Profile, right: Profile, share: number): boolean {
  return share < LEAST_NUMBERS.share || Math.min(left.values.size, right.values.size) < LEAST_NUMBERS.count;
}

/** `title` is the name of the reference's file. */
export function suggestKeys(input: SampleColumn[], reference: SampleColumn[], title: string): SuggestedKey[] {
  const subject = wordOf(title.replace(/\..*/, '')).replace(/s$/, '') || '?';
  const inputs = profilesOf(input);
  const pairs = profilesOf(reference).flatMap((right) => {
    const unique = uniqueness([right]);
    const hasWords = right.values.size > 1 && [...right.patterns].some((pattern) => pattern.includes('a'));
    const weight = hasWords ? WEIGHTS.words : WEIGHTS.numbers;
    return inputs.map((left) => {
      const [named, share] = [likeness(left, right, subject), shareIn(left.values, right.values)];
      const sharesWords = share > 0 && [...left.values].some((value) => right.values.has(value) && LETTER.test(value));
      const shared = named > 0 || sharesWords || !sharesByChance(left, right, share) ? share : 0;
      const score = WEIGHTS.name * named + weight * shared + WEIGHTS.patterns * shareIn(left.patterns, right.patterns);
      return { left, right, named, shared, score, rank: score * (1 + unique) };
    });
  });

  // Where the best column does not tell the reference's rows apart, others that are alike on both sides may.
  const [best, ...others] = pairs.filter(({ score }) => score >= LEAST_SCORE).sort((a, b) => b.rank - a.rank);
  const chosen = best ? [best] : [];
  for (const pair of others.filter(
    ({ left, right, named, shared }) => left.word === right.word || named * shared > 0.25,
  )) {
    const parts = chosen.map(({ right }) => right);
    const before = uniqueness(parts);
    if (before >= NEARLY_UNIQUE || chosen.length === MOST_KEY_PARTS) break;
    const isFree = chosen.every(({ left }) => left !== pair.left);
    const stillFinds = rowsFound([...chosen, pair]) >= Math.max(1, LEAST_STILL_FOUND * rowsFound(chosen));
    if (isFree && stillFinds && uniqueness([...parts, pair.right]) > before) chosen.push(pair);
  }
  return chosen.map(({ left, right, named, shared }) => ({
    input: left.name,
    reference: right.name,
    isNamedAlike: named > 0,
    sharesValues: shared > 0,
  }));
}
