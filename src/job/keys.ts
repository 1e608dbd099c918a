// A job's keys with every default resolved.

import { advice, faultyOption } from '../base/advice.ts';
import { invalidJob } from '../base/errors.ts';
import type { Column, KeyType } from '../base/rows.ts';
import { type ResolvedRule, type Rule, resolveRule } from '../keys/rules.ts';
import { type Step, stepsOf } from '../keys/transform.ts';
import type { AddOptions, FallbackOptions, KeyOptions } from './schema.ts';

export type Formats = string | string[];
export type SearchKind = Exclude<KeyOptions['match'], 'equal' | undefined>;

export interface KeyPlan {
  /** In `on`. */
  position: number;
  /** The columns that are joined to make each side, and what is then done to them. */
  inputs: string[];
  references: string[];
  inputSteps: Step[];
  referenceSteps: Step[];
  split?: string;
  boundary?: string;
  minSimilarity?: number;
  type?: KeyType;
  rule: ResolvedRule;
  inputFormat?: Formats;
  referenceFormat?: Formats;
}

/** The keys that need not be equal, and how they match instead. */
export interface Search<Key = KeyPlan> {
  kind: SearchKind;
  keys: Key[];
}

export const TYPE_OF_MATCH: Record<SearchKind, KeyType> = {
  prefix: 'text',
  suffix: 'text',
  network: 'ip',
  fuzzy: 'text',
  term: 'text',
};

const RULE_OF_MATCH: Partial<Record<SearchKind, string>> = { fuzzy: 'loose', term: 'ci' };

/** A column that an index works out for each match. A made entry holds these after the reference's values. */
export interface ComputedColumn {
  column: Column;
  /** For a row that another level of the lookup found. */
  otherwise?: string;
  comesFirst?: boolean;
}

export function computedColumnsOf(search: Search<Pick<KeyPlan, 'inputs'>> | undefined): ComputedColumn[] {
  if (search?.kind === 'term') {
    const columns: Column[] = [{ name: 'Term' }, { name: 'Frequency', type: 'integer' }];
    return columns.map((column) => ({ column, comesFirst: true }));
  }
  if (search?.kind !== 'fuzzy') return [];
  const each = search.keys.length > 1 ? search.keys.map(({ inputs }) => `_Similarity_${inputs.join('_')}`) : [];
  return ['_Similarity', '_Confidence', ...each].map((name) => ({
    column: { name, type: 'decimal', scale: 3 },
    otherwise: '1.000',
  }));
}

export function keyOptions(key: string | KeyOptions): KeyOptions & { reference: string | string[] } {
  return typeof key === 'string' ? { input: key, reference: key } : { ...key, reference: key.reference ?? key.input };
}

const searchKindOf = ({ match = 'equal' }: KeyOptions): SearchKind | undefined =>
  match === 'equal' ? undefined : match;

/** The default rule of a level whose kind of match has one of its own. */
export function ruleOfMatch(on: FallbackOptions['on'] = []): string | undefined {
  const [kind] = on.flatMap((key) => searchKindOf(keyOptions(key)) ?? []);
  return RULE_OF_MATCH[kind];
}

export function planKey(options: string | KeyOptions, rule: Rule, position = 0): KeyPlan {
  const key = keyOptions(options);
  const { split, boundary, minSimilarity, inputFormat, referenceFormat } = key;
  const kind = searchKindOf(key);
  return {
    position,
    split,
    boundary,
    minSimilarity,
    inputFormat,
    referenceFormat,
    inputs: [key.input].flat(),
    references: [key.reference].flat(),
    inputSteps: stepsOf(key.inputTransform, 'inputTransform'),
    referenceSteps: stepsOf(key.referenceTransform, 'referenceTransform'),
    type: key.type ?? (kind && TYPE_OF_MATCH[kind]),
    rule: resolveRule(key.compare ?? rule),
  };
}

export function planKeys(
  on: FallbackOptions['on'] = [],
  rule: Rule,
  lookup: string,
): { keys: KeyPlan[]; search?: Search } {
  const given = on.map(keyOptions);
  const [kind, other] = new Set(given.flatMap((key) => searchKindOf(key) ?? []));
  if (other)
    throw invalidJob(
      advice`In ${lookup}, keys have ${faultyOption('match', kind)} and ${faultyOption('match', other)}. Make them two
        lookups.`,
      { lookup },
    );
  const plan = (wanted?: SearchKind): KeyPlan[] =>
    given.filter((key) => searchKindOf(key) === wanted).map((key) => planKey(key, rule, given.indexOf(key)));
  return { keys: plan(), search: kind && { kind, keys: plan(kind) } };
}

/** Those that must be equal, and then the others. */
export function allKeysOf<Key>({ keys, search }: { keys: Key[]; search?: Search<Key> }): Key[] {
  return search ? [...keys, ...search.keys] : keys;
}

export const fuzzyKeysOf = <Key>({ search }: { search?: Search<Key> }): Key[] =>
  search?.kind === 'fuzzy' ? search.keys : [];

export const isDerivedInInput = ({ inputs, inputSteps, split }: KeyPlan): boolean =>
  inputs.length > 1 || inputSteps.length > 0 || !!split;
export const isDerivedInReference = ({ references, referenceSteps }: KeyPlan): boolean =>
  references.length > 1 || referenceSteps.length > 0;

/** Whether an aggregate needs to know what its values mean. */
export const readsValues = (aggregate: AddOptions['aggregate']): boolean =>
  aggregate === 'sum' || aggregate === 'min' || aggregate === 'max';

/** What messages and cache files call one side of a key. */
export function labelOf(names: string[], steps: Step[] = []): string {
  return names.join(' + ') + (steps.length > 0 ? ' (transformed)' : '');
}
