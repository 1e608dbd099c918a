// Comparison rules as the switches that the page shows. A test holds these to the library's own definitions.
import type { LookupOptions, Rule } from 'rowmatch';
import { cacheOf } from './options.ts';

export type Switches = Exclude<Rule, string>;

const ci: Switches = { ignoreCase: true, normalize: true, ignoreWidth: true, ignoreKana: true, trim: 'trailing' };

/** From the strictest to the loosest. */
export const NAMED_RULES: Record<string, { switches: Switches; summary: string }> = {
  strict: { switches: {}, summary: 'exactly the same' },
  ci: { switches: ci, summary: 'any case, trailing spaces' },
  ci_ai: { switches: { ...ci, ignoreAccents: true }, summary: 'also any accents' },
  loose: { switches: { ...ci, ignoreAccents: true, trim: 'both' }, summary: 'also space at both ends' },
};

export const COLLATIONS = [
  'SQL_Latin1_General_CP1_CI_AS',
  'Latin1_General_CI_AI',
  'Latin1_General_CS_AS',
  'Latin1_General_BIN2',
  'Turkish_CI_AS',
];

export interface Switch {
  label: string;
  /** After "ignoring". */
  words: string;
  isOn(switches: Switches): boolean;
  set(isOn: boolean): Switches;
}

function flag(name: Exclude<keyof Switches, 'trim' | 'locale'>, label: string, words: string): Switch {
  return { label, words, isOn: (switches) => !!switches[name], set: (isOn) => ({ [name]: isOn }) };
}

export const SWITCHES: Switch[] = [
  flag('ignoreCase', 'Case', 'letter case'),
  flag('ignoreAccents', 'Accents', 'accents'),
  {
    label: 'Trailing spaces',
    words: 'trailing spaces',
    isOn: ({ trim = 'none' }) => trim !== 'none',
    set: (isOn) => ({ trim: isOn ? 'trailing' : 'none' }),
  },
  {
    label: 'Space at both ends',
    words: 'any other white space at either end',
    isOn: ({ trim }) => trim === 'both',
    set: (isOn) => ({ trim: isOn ? 'both' : 'trailing' }),
  },
  flag('ignoreLeadingZeros', 'Leading zeros', 'leading zeros'),
  flag('normalize', 'Unicode form', 'how Unicode composes a letter'),
  flag('ignoreWidth', 'Width', 'character width'),
  flag('ignoreKana', 'Kana type', 'kana type'),
];

function switchesOfCollation(name: string): Switches {
  const has = (part: RegExp): boolean => part.test(name.toUpperCase());
  if (has(/_BIN2?$/)) return { trim: 'trailing' };
  return {
    ...ci,
    ignoreCase: has(/_CI_/),
    ignoreAccents: has(/_AI/),
    ignoreKana: !has(/_KS/),
    ignoreWidth: !has(/_WS/),
    locale: has(/^TURKISH/) ? 'tr' : undefined,
  };
}

export const isNamedRule = (rule: Rule): rule is string => typeof rule === 'string' && Object.hasOwn(NAMED_RULES, rule);

export function switchesOf(rule: Rule): Switches {
  if (typeof rule !== 'string') return rule;
  if (rule === 'database') return {};
  return isNamedRule(rule) ? NAMED_RULES[rule].switches : switchesOfCollation(rule);
}

const settingsOf = (switches: Switches): [string, unknown][] =>
  Object.entries(switches).filter(([, value]) => value && value !== 'none');

/** As the report and the command line write it, such as `ignoreCase+trim=both`. */
export function textOfRule(rule: Rule): string {
  if (typeof rule === 'string') return rule;
  return (
    settingsOf(rule)
      .map(([name, value]) => (value === true ? name : `${name}=${value}`))
      .join('+') || 'strict'
  );
}

/** Switches go by a rule's name where they are just that rule. */
export function simplest(rule: Rule): Rule {
  if (typeof rule === 'string') return rule;
  const identity = (switches: Switches): string => settingsOf(switches).sort().join();
  const named = Object.entries(NAMED_RULES).find(([, { switches }]) => identity(switches) === identity(rule));
  return named?.[0] ?? Object.fromEntries(settingsOf(rule));
}

export function ruleOf(lookup: LookupOptions): Rule {
  return lookup.compare ?? (cacheOf(lookup).mode === 'full' ? 'strict' : 'ci');
}

export function ruleInWords(rule: Rule): string {
  if (rule === 'database') return 'Keys match when the database says that they are equal.';
  const switches = switchesOf(rule);
  const ignored = SWITCHES.filter(({ isOn }) => isOn(switches)).map(({ words }) => words);
  if (ignored.length === 0)
    return 'Keys match only when they are exactly the same. Case, accents and spaces all count.';
  const turkish = switches.locale ? ' The letter I pairs with ı, as in Turkish.' : '';
  return `Keys match when they are the same apart from ${new Intl.ListFormat('en-GB').format(ignored)}.${turkish}`;
}
