// Keeps the keys suggested for as long as the user has not chosen any.
import { computed, effect, untracked } from '@preact/signals';
import type { CacheFileInfo, LookupOptions } from 'rowmatch';
import { chores } from '../chores/chores.ts';
import type { KeyPair } from '../chores/suggest-keys.ts';
import { shortKey } from '../job/options.ts';
import { fileNameOf, mainFileOf, pathOf } from '../job/paths.ts';
import { current, lookup, patchLookup } from './job.ts';
import { inputColumns, inputTable, referenceTable, type Table } from './tables.ts';

const suggested = new WeakSet<object>();

export const areKeysSuggested = computed(() => !!lookup.value.on && suggested.has(lookup.value.on));

const wantsSuggestion = computed(() => {
  const { on, range, keyQuery } = lookup.value;
  return areKeysSuggested.value || !(on || range || keyQuery);
});

/** A cache file settles its keys and rule. Only the input's side is open. */
async function fitCacheFile(
  info: CacheFileInfo,
  suggest: (columns: string[]) => Promise<KeyPair[]>,
): Promise<Partial<LookupOptions>> {
  const pairs = await Promise.all(info.keys.map(({ column }) => suggest([column.name])));
  return { on: pairs.flat().map(shortKey), compare: info.compare };
}

async function suggestFor(input: Table, reference: Table): Promise<Partial<LookupOptions>> {
  const title = fileNameOf(pathOf(mainFileOf(lookup.value.reference)) ?? '');
  const inputSample = { title: '', columns: inputColumns.value, rows: input.rows };
  const suggest = (columns: string[]): Promise<KeyPair[]> =>
    chores().suggestKeys(inputSample, { title, columns, rows: reference.rows });
  if (reference.cacheFile) return fitCacheFile(reference.cacheFile, suggest);
  return { on: (await suggest(reference.columns)).map(shortKey) };
}

export function followSuggestions(): void {
  effect(() => {
    const [input, reference] = [inputTable.value, referenceTable.value, current.value] as const;
    if (!input || !reference || !wantsSuggestion.value) return;
    let isCurrent = true;
    untracked(() => suggestFor(input, reference)).then((patch) => {
      if (!isCurrent) return;
      suggested.add(patch.on as object);
      patchLookup(patch);
    });
    return () => {
      isCurrent = false;
    };
  });
}
