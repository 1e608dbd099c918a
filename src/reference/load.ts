// Makes a job's lookups ready. Every header is checked before any row is loaded; a reference that several levels use
// is read once, and levels that want the same of it share one cache.
import { warningsOf } from '../formats/advance.ts';
import { looseName } from '../job/find-column.ts';
import { type LevelPlan, type LookupPlan, referenceNamesOf } from '../job/plan.ts';
import type { Reference } from '../job/schema.ts';
import { newScope, type Scope } from '../kernel/scope.ts';
import type { Warning } from '../report.ts';
import type { Source } from '../sources/source.ts';
import type { LoadContext } from './context.ts';
import { fill, type Target } from './fill.ts';
import { fullTarget } from './full-target.ts';
import { type Layout, layOut } from './layout.ts';
import type { Level, LoadedLookup } from './level.ts';
import { connectLive } from './live.ts';
import { readOnlyKeys } from './only-keys.ts';
import { type OpenReference, openReference } from './open-reference.ts';
import { storedTarget } from './stored-target.ts';

interface Planned {
  plan: LevelPlan;
  layout: Layout;
}

/** Makes a function that describes options as text, in which content given in code counts by identity. */
export function newSigner(): (value: unknown) => string {
  const ids = new Map<unknown, number>();
  const idOf = (value: unknown): number => ids.get(value) ?? (ids.set(value, ids.size).get(value) as number);
  return (value) =>
    JSON.stringify(value, (name, member) => {
      const isContent = name === 'data' || (name === 'database' && typeof member !== 'string');
      return isContent && member !== undefined ? idOf(member) : member;
    });
}

function groupBy<T>(items: T[], signatureOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(signatureOf(item), [...(groups.get(signatureOf(item)) ?? []), item]);
  return [...groups.values()];
}

function openFor(plans: LevelPlan[], reference: Reference, context: LoadContext): Promise<OpenReference> {
  const named = plans.flatMap(referenceNamesOf);
  const loose = new Set(named.map(looseName));
  const addsAll = plans.some(({ add }) => !add);
  const wanted = {
    origin: plans[0].origin,
    named,
    headerNames: referenceNamesOf({ ...plans[0], add: [] }),
    keyNames: plans.flatMap(({ keys }) => keys.map((key) => key.reference)),
    isNeeded: (name: string) => addsAll || loose.has(looseName(name)),
  };
  return openReference(reference, wanted, context);
}

/** Everything that decides what a level's cache holds. */
function contentsOf({ plan, layout }: Planned): unknown {
  const keys = [...layout.keys, ...(layout.range ? [layout.range.from, layout.range.to] : [])];
  const { cache, duplicates, nullsMatch, onlyKeys, keyQuery } = plan;
  const forms = keys.map(({ index, referenceForm, plan: key }) => [index, referenceForm, key.rule.name]);
  return [
    forms,
    layout.range?.toExclusive,
    layout.values.map(({ index }) => index),
    cache,
    duplicates,
    nullsMatch,
    onlyKeys,
    keyQuery,
  ];
}

async function targetFor(
  { plan, layout }: Planned,
  scope: Scope,
  warnings: Warning[],
  context: LoadContext,
): Promise<Target> {
  if (plan.cache.mode !== 'full') return storedTarget(context, plan, layout);
  const onlyKeys = plan.onlyKeys && (await readOnlyKeys(scope, plan, layout, context));
  warnings.push(...(onlyKeys?.warnings ?? []));
  return fullTarget(context.kernel, plan, layout, onlyKeys?.table);
}

async function loadReference(
  { table, source }: OpenReference,
  users: Planned[],
  context: LoadContext,
): Promise<Level[]> {
  const startedAt = performance.now();
  const sign = newSigner();
  const sharers = groupBy(users, (user) => sign(contentsOf(user)));
  const scope = newScope(context.kernel);
  try {
    const warnings: Warning[] = [];
    const targets: (Target | undefined)[] = [];
    for (const [first] of sharers)
      targets.push(first.plan.isLive ? undefined : await targetFor(first, scope, warnings, context));
    const filled = targets.filter((target) => target !== undefined);
    const rowsRead = filled.length > 0 ? await fill(table, filled, context) : 0;
    warnings.push(...warningsOf(table));

    const levels: Level[] = [];
    for (const [at, group] of sharers.entries()) {
      const { plan, layout } = group[0];
      const loaded = await (targets[at]?.finish(rowsRead) ??
        connectLive(plan, layout, source as Source, context.signal));
      loaded.warnings.unshift(...warnings.splice(0));
      levels.push(...group.map((user) => ({ ...user, loaded, loadMs: performance.now() - startedAt })));
    }
    return levels;
  } finally {
    scope.free();
  }
}

export async function loadLookups(lookups: LookupPlan[], context: LoadContext): Promise<LoadedLookup[]> {
  const sign = newSigner();
  const groups = groupBy(
    lookups.flatMap(({ levels }) => levels),
    ({ reference }) => sign(reference),
  );
  const opened = new Map<LevelPlan, OpenReference>();
  const openMs = new Map<LevelPlan, number>();
  try {
    for (const plans of groups) {
      const startedAt = performance.now();
      const reference = await openFor(plans, plans[0].reference, context);
      for (const plan of plans) {
        opened.set(plan, reference);
        openMs.set(plan, performance.now() - startedAt);
      }
    }
    const layouts = new Map<LevelPlan, Layout>();
    for (const { levels } of lookups) {
      for (const plan of levels)
        layouts.set(plan, layOut(plan, (opened.get(plan) as OpenReference).table, layouts.get(levels[0])));
    }
    const loaded = new Map<LevelPlan, Level>();
    for (const plans of groups) {
      const users = plans.map((plan) => ({ plan, layout: layouts.get(plan) as Layout }));
      for (const level of await loadReference(opened.get(plans[0]) as OpenReference, users, context)) {
        loaded.set(level.plan, { ...level, loadMs: level.loadMs + (openMs.get(level.plan) ?? 0) });
      }
    }
    return lookups.map((plan) => ({ plan, levels: plan.levels.map((level) => loaded.get(level) as Level) }));
  } finally {
    for (const { table } of new Set(opened.values())) await table.close();
  }
}
