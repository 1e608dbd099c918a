import type { JSX } from 'preact';
import { type Cache, type CacheMode, cacheOf, shortCache } from '../job/options.ts';
import { lookup, patchLookup } from '../state/job.ts';
import { NumberField } from '../ui/fields.tsx';

type Setting = [option: Exclude<keyof Cache, 'mode'>, label: string, usual: string];

const BATCH: Setting = ['batchSize', 'Rows for each query', '65536'];
const SETTINGS: Record<CacheMode, Setting[]> = {
  full: [['sizeMB', 'Most memory, in MB', '2048']],
  partial: [
    ['sizeMB', 'Most memory, in MB', '25'],
    ['missPercent', 'Share for misses, in %', '0'],
    ['ttlSeconds', 'Seconds to keep a key', 'For ever'],
    BATCH,
  ],
  none: [BATCH],
};

export function CacheSizes(): JSX.Element {
  const cache = cacheOf(lookup.value);
  return (
    <div class="fields">
      {SETTINGS[cache.mode].map(([option, label, usual]) => (
        <NumberField
          key={option}
          label={label}
          placeholder={usual}
          value={cache[option]}
          onChange={(value) => patchLookup({ cache: shortCache({ ...cache, [option]: value }) })}
        />
      ))}
    </div>
  );
}
