// What a comparison gives.

import type { Cure } from '../../base/advice.ts';
import type { CacheMode, LookupReport, Warning } from '../../base/report.ts';
import type { Cell } from '../../base/rows.ts';
import type { Reason } from '../../keys/reasons.ts';

export interface ReferenceKey {
  key: Cell[];
  /** Absent under the rule `database`. */
  line?: number;
  /** Where the reference is a list of files: the one that has the line. */
  file?: string;
  /** With the option `values`, by the name of the added column. */
  values?: Record<string, Cell>;
  /** How many rows match, where the lookup uses them all. */
  count?: number;
}

interface InputKey {
  key: Cell[];
  rows: number;
  /** Of its first row. */
  line: number;
  /** Where the input is a list of files: the one that has the line. */
  file?: string;
  reasons: Reason[];
  /** The job option that overcomes the reasons. */
  cure?: string;
  /** The same as data. */
  cures?: Cure[];
}

/** An input key whose result depends on the rule. */
export interface Difference extends InputKey {
  /** By rule, or by cache mode where those are compared. */
  matches: Record<string, ReferenceKey | null>;
}

/** An input key that no rule matches. Where it has reasons, they are between it and `nearest`. */
export interface Unmatched extends InputKey {
  nearest?: ReferenceKey;
}

export interface RuleResult {
  rule: string;
  matched: number;
  unmatched: number;
  duplicateKeys: number;
  /** Groups of reference keys that it merges. */
  merges: number;
  /** Rows that the first rule matches too, but with another result. */
  changed: number;
  /** These two are there where cache modes are compared. */
  cache?: CacheMode;
  report?: LookupReport;
}

export interface Comparison {
  rows: number;
  /** Rows that were not compared: those set aside as bad, and those that an earlier lookup did not keep. */
  passedOver: { bad: number; dropped: number };
  rules: RuleResult[];
  /** Most rows first. */
  differences: Difference[];
  collisions: Collision[];
  merges: Merge[];
  unmatched: Unmatched[];
  /** How long the lists would be in full. */
  totals: { differences: number; collisions: number; merges: number; unmatched: number };
  /** Whether any list was cut at `limit`. */
  capped: boolean;
  /** What to try for the keys that have no reason. */
  hint?: string;
  /** The options that the hint names. */
  cures?: Cure[];
  warnings: Warning[];
}

/** Reference keys that a rule merges. */
export interface Collision {
  rule: string;
  keys: Cell[][];
}

/** The same, once for all the rules that merge just these keys. */
export interface Merge {
  keys: Cell[][];
  rules: string[];
}
