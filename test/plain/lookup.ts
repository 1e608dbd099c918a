// A lookup with no index and no cache: each input row is compared with every reference row.
import { fold } from './fold.ts';
import { parseKey } from './key-types.ts';
import { inferType, infinityOf, isUpTo, overlapsOf } from './ranges.ts';
import { PlainError, readCsv, writeField } from './read-csv.ts';

const CODES = { no_match: -1071607778, truncation: -1071628257, invalid_key: -1071607681, field_count: -1071607676 };

function keyValue(cell, { type = 'text', compare }, format) {
  if (type !== 'text') return parseKey(cell, type, format);
  return cell === null ? null : fold(cell, compare);
}

function load(options, name) {
  const { compare = 'strict', range } = options;
  const { names, rows } = readCsv(options.reference, 'reference');
  const keys = options.on.map((key) => ({ compare, reference: key.input, ...key }));
  const cellsOf = (column) => rows.map(({ cells }) => cells?.[names.indexOf(column)] ?? null);
  const type = range && (range.type ?? inferType([range.from, range.to].flatMap(cellsOf)));
  const bounds = range
    ? [range.from, range.to].map((reference) => ({ compare, ...range, type, reference, isInferred: !range.type }))
    : [];
  const isKey = (column) => keys.some(({ reference }) => reference === column);
  const add = options.add ?? names.filter((column) => !isKey(column)).map((column) => ({ column }));
  const isStrict = keys.every((key) => key.compare === 'strict');
  const nullsMatch = (options.nullKeys ?? (isStrict ? 'match' : 'never')) === 'match';

  const entries = [];
  for (const { line, fault, hasSurplus, cells } of rows) {
    if (fault || hasSurplus) throw new PlainError(fault ?? 'field_count', 'reference', line);
    const cellOf = (column) => cells[names.indexOf(column)];
    const valueIn = (part) => keyValue(cellOf(part.reference), part, part.referenceFormat);
    const signs = bounds.map(({ reference }) => (type === 'text' ? 0 : infinityOf(cellOf(reference))));
    const [key, ends] = [keys.map(valueIn), bounds.map((bound, at) => (signs[at] ? null : valueIn(bound)))];
    if ([...key, ...ends].includes(undefined)) throw new PlainError('invalid_key', 'reference', line);
    const [from = null, to = null] = ends;
    const holdsNothing = signs[0] > 0 || signs[1] < 0;
    if (!holdsNothing && (nullsMatch || !key.includes(null)))
      entries.push({ line, key, from, to, values: add.map(({ column }) => cellOf(column)) });
  }
  const withKey = (key) => entries.filter((entry) => entry.key.every((part, at) => part === key[at]));
  const repeats = range ? [] : entries.filter((entry) => withKey(entry.key)[1] === entry);
  if (options.duplicates === 'fail' && repeats.length > 0)
    throw new PlainError('duplicate_key', 'reference', repeats[0].line);
  const overlaps = range && options.duplicates !== 'all' ? overlapsOf(entries, withKey, range) : [];
  if (options.duplicates === 'fail' && overlaps.length > 0)
    throw new PlainError('duplicate_key', 'reference', Math.max(...overlaps[0].map(({ line }) => line)));

  function find(values) {
    const value = values[keys.length];
    const fits = ({ from, to }) =>
      value !== null && value !== undefined && (from === null || from <= value) && isUpTo(value, to, range);
    const found = withKey(values).filter((entry) => !range || fits(entry));
    if (options.duplicates === 'all') return found;
    return options.duplicates === 'last' ? found.slice(-1) : found.slice(0, 1);
  }
  const stats = {
    matched: 0,
    unmatched: 0,
    referenceRows: rows.length,
    duplicateKeys: repeats.length,
    rangeType: type,
  };
  return { noMatch: 'fail', ...options, name, add, find, stats, overlaps, parts: [...keys, ...bounds.slice(0, 1)] };
}

/** Adds a lookup's columns to `names`, and notes the places that it reads and writes. */
function bind(lookup, names) {
  const reads = lookup.parts.map(({ input }) => names.indexOf(input));
  const writes = lookup.add.map(({ column, as, replace }) => {
    if (replace) return names.indexOf(replace);
    let name = as ?? column;
    for (let nth = 1; names.includes(name); nth++) name = `${column}_ref${nth === 1 ? '' : nth}`;
    return names.push(name) - 1;
  });
  return { ...lookup, reads, writes, flag: lookup.matchedColumn && names.push(lookup.matchedColumn) - 1 };
}

/** The entries that a row matches, with one undefined for a kept miss; or what stops the row. */
function matchesOf(lookup, cells, onBadRow) {
  const values = lookup.parts.map((part, at) => keyValue(cells[lookup.reads[at]], part, part.inputFormat));
  const bad = values.findIndex((value, at) => value === undefined && !lookup.parts[at].isInferred);
  if (bad >= 0) return { stop: { code: 'invalid_key', to: onBadRow, column: lookup.reads[bad] + 1 } };
  const entries = lookup.find(values);
  lookup.stats[entries.length > 0 ? 'matched' : 'unmatched']++;
  if (entries.length > 0) return { entries };
  return lookup.noMatch === 'ignore'
    ? { entries: [undefined] }
    : { stop: { code: 'no_match', to: lookup.noMatch, name: lookup.name } };
}

/** Changes the cells of a row through `set`, or gives what stops the row. */
function apply(lookup, entry, cells, set) {
  for (const [at, added] of lookup.add.entries()) {
    const { maxLength = Infinity, onTruncate = 'fail' } = added;
    const place = lookup.writes[at];
    if (!entry) {
      set(place, added.default ?? (added.replace ? cells[place] : null));
      continue;
    }
    const characters = [...(entry.values[at] ?? '')];
    const isLong = characters.length > maxLength;
    if (isLong && onTruncate !== 'ignore') return { code: 'truncation', to: onTruncate, column: place + 1 };
    set(place, isLong ? characters.slice(0, maxLength).join('') : entry.values[at]);
  }
  if (lookup.matchedColumn) set(lookup.flag, String(!!entry));
}

/** Gives the text of each output, but no ErrorDescription, whose wording is free; or throws a PlainError. */
export function plainLookup(file, options, { onBadRow = 'fail' } = {}) {
  const loaded = options.map((each, at) => load(each, `lookup${at + 1}`));
  const input = readCsv(file, 'input');
  const names = [...input.names];
  const lookups = loaded.map((lookup) => bind(lookup, names));
  const isChain = lookups.length > 1;
  let isRowSpaced = input.isSpaced;
  function written(cell, place) {
    const needsQuotes = input.isSpaced && !isRowSpaced && cell?.startsWith(' ');
    if (needsQuotes) return `"${cell.replaceAll('"', '""')}"`;
    return (isRowSpaced && place > 0 ? ' ' : '') + writeField(cell, input.delimiter, input.quote);
  }
  const added = (...cells) => cells.map((cell) => written(String(cell), 1));
  const header = input.header?.raws ?? input.names.map(written);
  const lines = {
    match: [[...header, ...added(...names.slice(header.length))]],
    noMatch: [[...header, ...(isChain ? added('Lookup') : [])]],
    error: [[...header, ...added('ErrorCode', 'ErrorColumn')]],
    dropped: [header],
  };

  /** What becomes of each copy of a row: its fields, or what stops it. */
  function copiesOf([lookup, ...later], row) {
    if (!lookup) return [row];
    const { entries, stop } = matchesOf(lookup, row.cells, onBadRow);
    if (stop) return [{ stop }];
    return entries.flatMap((entry) => {
      const [cells, fields] = [[...row.cells], [...row.fields]];
      function set(place, cell) {
        cells[place] = cell;
        fields[place] = written(cell, place);
      }
      const stopped = apply(lookup, entry, cells, set);
      return stopped ? [{ stop: stopped }] : copiesOf(later, { cells, fields });
    });
  }

  let matchedRows = 0;
  for (const row of input.rows) {
    if (row.fault) throw new PlainError(row.fault, 'input', row.line);
    isRowSpaced = input.isSpaced && row.raws[1].startsWith(' ');
    const copies = row.hasSurplus
      ? [{ stop: { code: 'field_count', to: onBadRow } }]
      : copiesOf(lookups, { cells: row.cells, fields: row.raws });
    const stops = copies.flatMap((copy) => copy.stop ?? []);
    const failure = stops.find(({ to }) => to === 'fail');
    if (failure) throw new PlainError(failure.code, 'input', row.line);
    for (const copy of copies) if (!copy.stop) lines.match.push(copy.fields);
    const stop = stops.length === copies.length && (stops.find(({ to }) => to !== 'drop') ?? stops[0]);

    if (!stop) matchedRows++;
    else if (stop.to === 'drop') lines.dropped.push(row.raws);
    else if (stop.to === 'no-match-output') lines.noMatch.push([...row.raws, ...(isChain ? added(stop.name) : [])]);
    else lines.error.push([...row.raws, ...added(CODES[stop.code], stop.column ?? 0)]);
  }

  const lineEnd = (input.header ?? input.rows[0])?.lineEnd ?? '\n';
  const textOf = (rows) =>
    (input.hasBom ? '\ufeff' : '') + rows.map((row) => (row.join(input.delimiter) || '""') + lineEnd).join('');
  return {
    match: textOf(lines.match),
    noMatch: textOf(lines.noMatch),
    error: textOf(lines.error),
    report: {
      rows: input.rows.length,
      blankLines: input.blankLines,
      outputs: {
        ...Object.fromEntries(Object.entries(lines).map(([name, rows]) => [name, rows.length - 1])),
        match: matchedRows,
      },
      rowsWritten: lines.match.length - 1,
      lookups: lookups.map(({ stats }) => stats),
      overlaps: lookups.map(({ overlaps }) => overlaps.length).filter(Boolean),
    },
  };
}
