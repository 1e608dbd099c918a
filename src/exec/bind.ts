// Ties a job's names to the columns of one input, and works out the columns of the match output.

import { advice, option } from '../base/advice.ts';
import { invalidJob, nameOf, type Origin, RowmatchError } from '../base/errors.ts';
import type { Warning } from '../base/report.ts';
import type { Column } from '../base/rows.ts';
import { quote } from '../base/wording.ts';
import { jsonKindOf } from '../formats/batch.ts';
import type { OpenTable, Scanner } from '../formats/table.ts';
import type { OutputColumn } from '../formats/writer.ts';
import type { Level, LoadedLookup } from '../indexes/index.ts';
import {
  checkKeyType,
  hasInferredType,
  inputKeysOf,
  type KeyLayout,
  normalizerFor,
  nullMisses,
  type ValueLayout,
} from '../indexes/layout.ts';
import { columnFinder, findColumn, looseName } from '../job/find-column.ts';
import { isDerivedInInput, labelOf } from '../job/keys.ts';
import { inputNamesOf } from '../job/plan.ts';
import type { CellSource } from '../kernel/columns.ts';
import { JSON_STRING, LITERAL_MARK, ROUTE_ERROR, ROUTE_MATCH, STRING_MARK } from '../kernel/generated.ts';
import type { Normalizer } from '../keys/normalizer.ts';
import { isMonthly } from '../keys/readings.ts';
import { joined, SPLIT_PART, transformed } from '../keys/transform.ts';

export interface BoundColumn extends OutputColumn {
  /** Its type is part of a schema. */
  isTyped?: boolean;
}

export interface BoundKey {
  column: BoundColumn;
  /** The key; or if it is split, the cell that holds several, and then `part` is each of them. */
  source: CellSource;
  split?: { separator: string; part: CellSource };
  /** In the match output, from 1. */
  position: number;
  normalizer: Normalizer;
  nullMisses: boolean;
}

export interface BoundLookup extends LoadedLookup {
  /** For each level: its equal keys, and then the others or its range. */
  keys: BoundKey[][];
  /** Where each added value went in the match output, from 1. */
  positions: number[];
}

export interface Binding {
  input: OpenTable;
  scanner: Scanner;
  inputColumns: BoundColumn[];
  matchColumns: BoundColumn[];
  lookups: BoundLookup[];
  warnings: Warning[];
}

/** The names that the input itself must supply, as far as that is known before its header is. */
export function namesFromInput(lookups: LoadedLookup[]): {
  named: string[];
  keyNames: string[];
  headerNames: string[];
} {
  const added = new Set<string>();
  const isOwn = (name: string): boolean => !added.has(looseName(name));
  const keyNames: string[] = [];
  const replaced: string[] = [];
  for (const { plan, levels } of lookups) {
    keyNames.push(...plan.levels.flatMap(inputNamesOf).filter(isOwn));
    for (const { options, column } of levels[0].layout.values) {
      if (options.replace && isOwn(options.replace)) replaced.push(options.replace);
      if (!options.replace) added.add(looseName(options.as ?? column.name));
    }
    for (const { column } of plan.computed) added.add(looseName(column.name));
    for (const name of [plan.matchedColumn, plan.matchedByColumn]) if (name) added.add(looseName(name));
  }
  return { named: [...keyNames, ...replaced], keyNames, headerNames: inputNamesOf(lookups[0].plan.levels[0]) };
}

function indexOf(name: string, columns: BoundColumn[], origin: Origin): number {
  return findColumn(
    name,
    columns.map((column) => column.name),
    origin,
  );
}

function typeName({ type, scale }: Column): string {
  return scale === undefined || type !== 'decimal' ? `${type}` : `${type} with scale ${scale}`;
}

function checkTypes(key: KeyLayout, column: BoundColumn, origin: Origin): void {
  if (!column.isTyped || !column.type) return;
  checkKeyType(key.plan, column, origin);
  if (!key.followsSchema || typeName(column) === typeName(key.column)) return;
  const input = `The column ${quote(column.name)} of ${nameOf(origin)} is ${typeName(column)}`;
  const reference = `the reference's ${quote(key.column.name)} is ${typeName(key.column)}`;
  const message = advice`${input}, but ${reference}. State the key's ${option('type')} to compare them as that.`;
  throw new RowmatchError('type_mismatch', message, { ...origin, column: column.name });
}

function bindKey(
  names: string[],
  key: KeyLayout | undefined,
  { plan, layout }: Level,
  binding: Binding,
  origin: Origin,
): BoundKey {
  const { matchColumns: columns, scanner } = binding;
  const indexes = names.map((name) => indexOf(name, columns, origin));
  const sources = indexes.map((index, at) => {
    const { source } = columns[index];
    return source.kind === 'input' ? scanner.source(source.index, names[at]) : source;
  });
  const cell = joined(sources);
  const bound = { column: columns[indexes[0]], source: cell, position: indexes[0] + 1 };
  if (!key) return { ...bound, normalizer: { type: 'text' }, nullMisses: false };

  const { inputSteps, inputFormat, split } = key.plan;
  // What is joined, split or transformed is text, whatever it was made from.
  const label = labelOf(
    indexes.map((index) => columns[index].name),
    inputSteps,
  );
  const column = isDerivedInInput(key.plan) ? { name: label, source: cell } : bound.column;
  checkTypes(key, column, origin);
  // A source that compares is asked for the text as it is.
  const normalizer =
    plan.isLive && key.type === 'text' ? { type: key.type } : normalizerFor(key.plan, key.type, column, inputFormat);
  const { order, boundary, readsIntegers } = key.referenceNormalizer;
  const ofRange = key === layout.range?.from && {
    offsets: layout.range.offsets,
    dropsDay: isMonthly(key.plan.referenceFormat),
    readsIntegers,
    wordsAreNull: hasInferredType(layout),
  };
  // The kernel takes an array apart only if it is marked as JSON.
  const whole: CellSource = bound.column.isJson ? { kind: 'marked', mark: LITERAL_MARK, source: cell } : cell;
  return {
    ...bound,
    column,
    source: split ? whole : transformed(cell, inputSteps),
    split: split === undefined ? undefined : { separator: split, part: transformed(SPLIT_PART, inputSteps) },
    normalizer: { ...normalizer, ...ofRange, order, boundary },
    nullMisses: nullMisses(plan, layout, key),
  };
}

function bindKeys(level: Level, binding: Binding, origin: Origin): BoundKey[] {
  const keys = inputKeysOf(level.layout);
  const { keyQuery } = level.plan;
  if (!keyQuery) return keys.map((key) => bindKey(key.plan.inputs, key, level, binding, origin));
  return keyQuery.inputs.map((name) =>
    bindKey(
      [name],
      keys.find(({ plan }) => labelOf(plan.inputs) === name),
      level,
      binding,
      origin,
    ),
  );
}

/** What a kept miss gets, and whether that is of another type than the reference's column. */
function missedValue(
  { options, column }: ValueLayout,
  replaced?: BoundColumn,
): { onMiss: CellSource; isMixed?: boolean } {
  if (options.aggregate === 'count' && options.default === undefined)
    return { onMiss: { kind: 'constant', value: '0' } };
  if (replaced && options.default === undefined) {
    const { source, type, isMixed } = replaced;
    if (type === column.type && replaced.isJson === column.isJson) return { onMiss: source, isMixed };
    const mark = jsonKindOf(replaced) === JSON_STRING ? STRING_MARK : LITERAL_MARK;
    return { onMiss: { kind: 'marked', mark, source }, isMixed: true };
  }
  const text = options.default === undefined || options.default === null ? null : String(options.default);
  // A flag's value is always a string, so digits count as a number.
  const isMixed = typeof options.default === 'string' && !/^-?\d+$/.test(options.default);
  const needsMark = isMixed && jsonKindOf(column) !== JSON_STRING;
  return { onMiss: { kind: 'constant', value: needsMark && text ? { mark: STRING_MARK, text } : text }, isMixed };
}

function valueColumn(value: ValueLayout, lookup: number, index: number, replaced?: BoundColumn): BoundColumn {
  const { options, column } = value;
  const maxLength = options.onTruncate === 'ignore' ? options.maxLength : undefined;
  // What may be cut is text.
  const typed = maxLength === undefined ? column : { name: column.name };
  const { onMiss, isMixed } = missedValue({ ...value, column: typed }, replaced);
  return { ...typed, isMixed, source: { kind: 'value', lookup, index, maxLength, onMiss } };
}

/** Adds a lookup's columns to `columns`, and gives the position of each of its values. */
function addColumns({ plan, levels }: LoadedLookup, lookup: number, binding: Binding, origin: Origin): number[] {
  const columns = binding.matchColumns;
  const { values } = levels[0].layout;
  const taken = new Set(columns.map(({ name }) => name));
  for (const name of [...values.map(({ options }) => options.as), plan.matchedColumn, plan.matchedByColumn]) {
    if (name === undefined) continue;
    if (taken.has(name)) {
      const message = advice`${plan.name} cannot add a column ${quote(name)}: that name is taken. Choose another, or
        ${option('replace')} it.`;
      throw invalidJob(message, { lookup: plan.name, column: name });
    }
    taken.add(name);
  }

  /** Where the search for each name left off, so that many repeats of one take linear time. */
  const attempts = new Map<string, number>();
  function freeName(wanted: string): string {
    let name = wanted;
    let attempt = attempts.get(wanted) ?? 1;
    for (; taken.has(name); attempt++) name = `${wanted}_ref${attempt > 1 ? attempt : ''}`;
    attempts.set(wanted, attempt);
    taken.add(name);
    const message = `The name ${quote(wanted)} is taken, so ${plan.name} added that column as ${quote(name)}.`;
    if (name !== wanted) binding.warnings.push({ code: 'renamed_column', message });
    return name;
  }

  function addComputed(first: boolean): void {
    for (const [at, { column, otherwise, comesFirst = false }] of plan.computed.entries()) {
      if (comesFirst !== first) continue;
      const onMiss = { kind: 'constant', value: null } as const;
      const source = { kind: 'value', lookup, index: values.length + at, onMiss, otherwise } as const;
      columns.push({ ...column, name: freeName(column.name), source });
    }
  }

  const before = [...columns];
  const findReplaced = columnFinder(
    before.map(({ name }) => name),
    origin,
  );
  addComputed(true);
  const positions = values.map((value, index) => {
    const { as, replace } = value.options;
    if (!replace)
      return columns.push({ ...valueColumn(value, lookup, index), name: as ?? freeName(value.column.name) });
    const columnIndex = findReplaced(replace);
    if (columns[columnIndex] !== before[columnIndex])
      throw invalidJob(`${plan.name} replaces ${quote(replace)} twice.`, { lookup: plan.name });
    columns[columnIndex] = {
      ...valueColumn(value, lookup, index, before[columnIndex]),
      name: before[columnIndex].name,
    };
    return columnIndex + 1;
  });
  addComputed(false);
  if (plan.matchedColumn)
    columns.push({ name: plan.matchedColumn, type: 'boolean', source: { kind: 'matched', lookup } });
  if (plan.matchedByColumn) {
    // A fallback with no name of its own has its lookup's, which would tell nothing here.
    const names = plan.levels.map(({ name }, at) =>
      at > 0 && name === plan.levels[at - 1].name ? `fallback${at}` : name,
    );
    columns.push({ name: plan.matchedByColumn, source: { kind: 'level', lookup, names } });
  }
  return positions;
}

/** Lookups from `firstSilent` on add no columns; only their matches are noted. */
export function bind(
  lookups: LoadedLookup[],
  input: OpenTable,
  scanner: Scanner,
  firstSilent = lookups.length,
): Binding {
  const inputColumns = input.columns.map((column, index) => ({
    ...column,
    source: scanner.source(index),
    isTyped: input.hasSchema,
  }));
  const binding: Binding = { input, scanner, inputColumns, matchColumns: [...inputColumns], lookups: [], warnings: [] };
  lookups.forEach((lookup, index) => {
    const origin = { ...input.origin, lookup: lookup.plan.name };
    const keys = lookup.levels.map((level) => bindKeys(level, binding, origin));
    binding.lookups.push({
      ...lookup,
      keys,
      positions: index < firstSilent ? addColumns(lookup, index, binding, origin) : [],
    });
  });
  return binding;
}

const ERROR_COLUMNS: OutputColumn[] = [
  { name: 'ErrorCode', type: 'integer', source: { kind: 'redirect', index: 0 } },
  { name: 'ErrorColumn', type: 'integer', source: { kind: 'redirect', index: 1 } },
  { name: 'ErrorDescription', source: { kind: 'description' } },
];

export function columnsOfOutput(route: number, { inputColumns, matchColumns, lookups }: Binding): OutputColumn[] {
  if (route === ROUTE_MATCH) return matchColumns;
  if (route === ROUTE_ERROR) return [...inputColumns, ...ERROR_COLUMNS];
  return lookups.length > 1
    ? [...inputColumns, { name: 'Lookup', source: { kind: 'redirect', index: 0 } }]
    : inputColumns;
}
