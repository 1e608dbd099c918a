// The combinations of a lookup's options that cannot work, each with its reason.
import { advice, faultyOption, option, type Wording } from '../base/advice.ts';
import { invalidJob, RowmatchError } from '../base/errors.ts';
import { quote } from '../base/wording.ts';
import { MAX_KEY_COLUMNS } from '../kernel/generated.ts';
import { normalizerOf } from '../keys/normalizer.ts';
import { isNumber } from '../keys/readings.ts';
import { allKeysOf, computedColumnsOf, isDerivedInReference, readsValues, TYPE_OF_MATCH } from './keys.ts';
import type { LevelPlan } from './plan.ts';
import type { FallbackOptions } from './schema.ts';

type RefuseIf = (isWrong: unknown, problem: Wording) => void;

const FULL_CACHE = option('cache', 'full');

function checkKeys(level: LevelPlan, refuseIf: RefuseIf): void {
  const { keys, search, range, cache, isLive } = level;
  const all = allKeysOf(level);
  if (
    all.length > MAX_KEY_COLUMNS ||
    all.some(({ inputs, references }) => Math.max(inputs.length, references.length) > MAX_KEY_COLUMNS)
  ) {
    throw new RowmatchError('limit_exceeded', `A key may have at most ${MAX_KEY_COLUMNS} columns.`, {
      lookup: level.name,
    });
  }
  refuseIf(!all.length && !range && !level.keyQuery, advice`${option('on')} must name at least one key column`);
  refuseIf(all.filter(({ split }) => split).length > 1, advice`only one key may have ${option('split')}`);
  refuseIf(
    search?.kind === 'term' && search.keys.some(({ split }) => split),
    advice`${faultyOption('match', 'term')} searches the whole text, so its key takes no ${option('split')}`,
  );
  refuseIf(
    level.onlyKeys && (search || all.some(({ split }) => split)),
    advice`${option('onlyKeys')} needs keys that are equal and not split`,
  );
  refuseIf(range && !range.from && !range.to, advice`a ${option('range')} needs from, to or both`);
  refuseIf(range?.toExclusive && !range.to, advice`${option('toExclusive')} needs a range with to`);
  refuseIf(
    range && !(range.from && range.to) && cache.mode !== 'full',
    advice`a range with one bound needs ${FULL_CACHE}`,
  );
  refuseIf(
    isLive && keys.some(isDerivedInReference),
    advice`a database compares its columns as they are. Derive the key in ${option('sql')}, or use ${FULL_CACHE}`,
  );
  const unasked = [...keys, range].find((key) => key?.type === 'ip' || key?.type === 'time')?.type;
  refuseIf(isLive && unasked, advice`a database is not asked for ${faultyOption('type', unasked)}. Use ${FULL_CACHE}`);
  refuseIf(
    isLive && (range?.offsets || range?.emptyBound === 'skip'),
    advice`a database compares its bounds as they are. Prepare them in ${option('sql')}, or use ${FULL_CACHE}`,
  );
  const isAffix = search?.kind === 'prefix' || search?.kind === 'suffix';
  refuseIf(
    (isAffix ? keys : all).some(({ boundary }) => boundary),
    advice`${option('boundary')} needs ${option('match', 'prefix')} or ${option('match', 'suffix')}`,
  );
  refuseIf(
    all.some(({ boundary, rule }) => boundary && rule.switches.ignoreSymbols),
    advice`a ${option('boundary')} is a symbol, so its key cannot have ${option('ignoreSymbols')}`,
  );
  for (const { type, inputFormat, referenceFormat } of range ? [...all, range] : all) {
    if (type) for (const format of [inputFormat, referenceFormat]) normalizerOf(type, {}, format);
  }
  refuseIf(
    (search?.kind === 'fuzzy' ? keys : all).some(({ minSimilarity }) => minSimilarity !== undefined),
    advice`a key's ${option('minSimilarity')} needs ${option('match', 'fuzzy')}`,
  );
  if (!search) return;
  const match = faultyOption('match', search.kind);
  refuseIf(
    search.keys.length > 1 && search.kind !== 'fuzzy',
    advice`${match} may stand on one key, and the others must be equal`,
  );
  refuseIf(range, advice`${match} and a ${option('range')} would each choose the row. Make them two lookups`);
  refuseIf(cache.mode !== 'full', advice`${match} needs ${FULL_CACHE}`);
  refuseIf(
    search.kind === 'term' && search.keys[0].rule.switches.ignoreSymbols,
    advice`${match} tells words apart by the symbols between them, so it cannot have ${option('ignoreSymbols')}`,
  );
  const type = TYPE_OF_MATCH[search.kind];
  refuseIf(
    search.keys.some((key) => key.type !== type),
    advice`${match} needs ${option('type', type)}`,
  );
}

function checkCache(level: LevelPlan, wantsNullMatches: boolean, refuseIf: RefuseIf): void {
  const { keys, range, cache, reference, isLive } = level;
  const isFull = cache.mode === 'full';
  refuseIf(
    level.onlyKeys && (!isFull || reference.cacheFile),
    advice`${option('onlyKeys')} needs ${option('cache', 'full')} and no cache file`,
  );
  refuseIf(
    level.keyQuery && isFull,
    advice`${option('keyQuery')} needs ${option('cache', 'partial')} or ${option('cache', 'none')}`,
  );
  refuseIf(
    level.keyQuery && !reference.database && !reference.sql,
    advice`${option('keyQuery')} needs a database or a query over files`,
  );
  refuseIf(
    level.keyQuery && range,
    advice`${option('keyQuery')} replaces ${option('range')}: write the range into the query`,
  );
  refuseIf(
    isLive && wantsNullMatches,
    advice`a database finds no NULL key: ${faultyOption('nullKeys', 'match')} needs ${option('cache', 'full')}`,
  );
  const toBeLive = reference.database
    ? advice` and ${option('cache', 'partial')} or ${option('cache', 'none')}`
    : advice`. For a file, choose another ${option('compare')}`;
  refuseIf(
    !isLive && [level, ...keys].some(({ rule }) => rule.name === 'database'),
    advice`${faultyOption('compare', 'database')} needs a live source${toBeLive}`,
  );
}

function checkAdded({ add = [] }: LevelPlan, duplicates: string | undefined, refuseIf: RefuseIf): void {
  for (const { column, as, replace, maxLength, onTruncate, aggregate, separator, distinct, ...typed } of add) {
    const added = `the added column ${quote(column ?? as ?? replace ?? '')}`;
    refuseIf(as && replace, `${added} cannot have both as and replace`);
    refuseIf(onTruncate && maxLength === undefined, `${added} has onTruncate but no maxLength`);
    if (aggregate === 'count') refuseIf(column || !(as || replace), 'a count needs a name in as, and no column');
    else refuseIf(!column, advice`each entry of ${option('add')} needs a column`);
    refuseIf(
      aggregate !== 'list' && (separator !== undefined || distinct),
      advice`${added} needs ${option('aggregate', 'list')} for separator and distinct`,
    );
    const { type, referenceFormat } = typed;
    refuseIf(
      (type || referenceFormat) && !readsValues(aggregate),
      `${added} is written as it is, so only a sum, a min or a max takes a type or a format`,
    );
    refuseIf(
      aggregate === 'sum' && type && !isNumber({ type }),
      advice`${added} is summed, which needs ${option('add.type', 'decimal')}`,
    );
    refuseIf(
      referenceFormat && !type && aggregate !== 'sum',
      advice`${added} has a format, so it needs its ${option('add.type')} too`,
    );
    if (referenceFormat) normalizerOf(type ?? 'decimal', {}, referenceFormat);
    refuseIf(
      aggregate && (duplicates === 'all' || duplicates === 'fail'),
      advice`an aggregate makes one row of all the matches, so it cannot go with
        ${faultyOption('duplicates', duplicates)}`,
    );
  }
}

/** What a lookup and its fallbacks must agree on. */
export function checkLevels(levels: LevelPlan[], lookup: string): void {
  const names = levels.map(({ search }) =>
    computedColumnsOf(search)
      .map(({ column }) => column.name)
      .join(', '),
  );
  const [first, other] = new Set(names.filter(Boolean));
  if (other) {
    throw invalidJob(`In ${lookup}, one level adds ${first}, and another ${other}. Make them two lookups.`, { lookup });
  }
  if (levels.some(({ fuzzy }) => fuzzy) && !levels.some(({ search }) => search?.kind === 'fuzzy')) {
    throw invalidJob(advice`In ${lookup}, ${option('fuzzy')} needs a key with ${option('match', 'fuzzy')}.`, {
      lookup,
    });
  }
}

/** `stated` are the options as the job has them. */
export function checkLevel(level: LevelPlan, stated: Pick<FallbackOptions, 'nullKeys' | 'duplicates'>): void {
  const refuseIf: RefuseIf = (isWrong, problem) => {
    if (isWrong) throw invalidJob(advice`In ${level.name}, ${problem}.`, { lookup: level.name });
  };
  checkKeys(level, refuseIf);
  refuseIf(
    level.duplicates === 'all' && !level.wantsRepeats && (stated.duplicates === 'last' || stated.duplicates === 'fail'),
    advice`${option('maxMatches')} lists repeated keys in reference order, so it cannot go with
      ${faultyOption('duplicates', stated.duplicates)}`,
  );
  checkCache(level, stated.nullKeys === 'match', refuseIf);
  checkAdded(level, stated.duplicates, refuseIf);
}
