import { advice, option } from '../base/advice.ts';
import { type LookupReport, type Report, type Warning, warningOf } from '../base/report.ts';
import { counted, quote } from '../base/wording.ts';
import { escapedCellsOf } from '../formats/csv/escapes.ts';
import { cureForTextRange } from '../indexes/range-type.ts';
import { LEVEL } from '../kernel/generated.ts';
import type { Kernel } from '../kernel/kernel.ts';
import type { Pipeline, RunLevel } from './pipeline.ts';

const toTenths = (milliseconds: number): number => Math.round(milliseconds * 10) / 10;

function lookupReport(kernel: Kernel, [{ level, handle, prober }, ...fallbacks]: RunLevel[]): LookupReport {
  const { plan, layout, loaded } = level;
  const ruleNames = new Set(plan.keys.map(({ rule }) => rule.name));
  return {
    name: plan.name,
    cache: plan.cache.mode,
    compare: [...ruleNames].join(', ') || plan.rule.name,
    ...(loaded.collation && { collation: loaded.collation }),
    ...(layout.range && { rangeType: layout.range.from.type }),
    matched: kernel.read(LEVEL, handle, 'matched'),
    unmatched: kernel.read(LEVEL, handle, 'unmatched'),
    ...(loaded.referenceRows !== undefined && { referenceRows: loaded.referenceRows }),
    duplicateKeys: loaded.duplicateKeys,
    cacheBytes: loaded.index.bytes,
    loadMs: toTenths(level.loadMs),
    ...prober.onDemand?.stats,
    ...(fallbacks.length > 0 && { fallback: lookupReport(kernel, fallbacks) }),
  };
}

function nullWarnings(kernel: Kernel, { level, handle }: RunLevel): Warning[] {
  const count = kernel.read(LEVEL, handle, 'nullMatches');
  if (count === 0 || level.plan.isLive) return [];
  const message = advice`In ${level.plan.name}, ${counted(count, 'row')} with an empty key matched a reference row with one. To stop that, set ${option('nullKeys', 'never')}.`;
  return [warningOf('null_keys_matched', { lookup: level.plan.name }, message)];
}

function formatWarnings(kernel: Kernel, { level: { plan, layout, loaded }, handle }: RunLevel): Warning[] {
  const count = kernel.read(LEVEL, handle, 'oddValues');
  if (count === 0) return [];
  const cause = `the range is compared as text, and its value is not written like the bound ${quote(loaded.sampleBound ?? '')}`;
  const message = advice`In ${plan.name}, ${counted(count, 'row')} may have the wrong match: ${cause}. ${cureForTextRange(layout, 'inputFormat')}`;
  return [warningOf('text_range', { lookup: plan.name }, message)];
}

export function makeReport(pipeline: Pipeline, runMs: number): Report {
  const {
    scope: { kernel },
    binding,
  } = pipeline;
  const { input } = binding;
  const levels = pipeline.levels.flat();
  const references = new Set(levels.map(({ level }) => level.loaded));
  const escapedCells = escapedCellsOf(pipeline.scope);
  return {
    rows: pipeline.rows,
    blankLines: input.blankLines(),
    outputs: pipeline.outputs,
    rowsWritten: pipeline.rowsWritten,
    ...(escapedCells > 0 && { escapedCells }),
    runMs: toTenths(runMs),
    lookups: pipeline.levels.map((each) => lookupReport(kernel, each)),
    warnings: [
      ...[...references].flatMap(({ warnings }) => warnings),
      ...input.warnings(),
      ...binding.warnings,
      ...levels.flatMap((level) => [...nullWarnings(kernel, level), ...formatWarnings(kernel, level)]),
    ],
  };
}
