// Runs a job that is written in short, and changes it as a cure says.
import { createHandler } from '../../src/adapters/edge/index.ts';
import * as node from '../../src/adapters/node/index.ts';
import * as core from '../../src/index.ts';
import { fileSchema, lookupSchema, referenceSchema } from '../../src/job/schema.ts';
import { duckdb } from '../../src/sources/duckdb/index.ts';

/** For an option that a message offers for another cause, or names only to say what it is about. */
export const NOT_THIS_TIME = Symbol('not this time');

export const nowhere = () => new WritableStream();

const asFile = (file) => (typeof file === 'string' || file instanceof Uint8Array ? { data: file } : { ...file });

/** What a scenario leaves out is a sound job. Its members are those of a lookup, and the few named here. */
export function jobOf({ input = 'sku\nK1\n', reference = 'sku,bin\nK1,7\n', output, run, via, ...lookup }) {
  return {
    input: asFile(input),
    lookup: { on: ['sku'], ...lookup, reference: asFile(reference) },
    output: { noMatch: true, error: true, ...output },
    run: { ...run },
    via,
  };
}

/** `true` stands for a stream, since each run needs new ones. */
const withStreams = (options, names) => ({
  ...options,
  ...Object.fromEntries(names.filter((name) => options[name] === true).map((name) => [name, nowhere()])),
});

async function runWith(entry, { input, lookup, output, run: { use, memoryLimitMB, ...run } }) {
  const loaded = await entry.createLookup(withStreams(lookup, ['keyCounts', 'unused']), {
    use: memoryLimitMB ? [duckdb({ memoryLimitMB })] : use,
  });
  try {
    return await loaded.run(input, {
      ...run,
      output: withStreams({ match: true, ...output }, ['match', 'noMatch', 'error']),
    });
  } finally {
    await loaded.close();
  }
}

const WAYS = {
  node: (job) => runWith(node, job),
  core: (job) => runWith(core, job),
  build: ({ lookup, run }) => node.buildCacheFile(lookup, nowhere(), run),
  compare: ({ input, lookup, run }) => core.compareRules(input, lookup, run),
  handler: async ({ lookup, run }) => createHandler({ ...run, lookups: withStreams(lookup, ['keyCounts', 'unused']) }),
};

/** Gives the error of a job, or else its warnings. */
export function outcomeOf(job) {
  return WAYS[job.via ?? 'node'](job).then(
    (report) => ({ warnings: report?.warnings ?? [] }),
    (error) => ({ error }),
  );
}

const among = (names) => new Set(names.split(' '));
const OF_CACHE = among('sizeMB maxReads');
const OF_FUZZY = among('decisions maxMatches');
const OF_KEY = among(
  'type match split minSimilarity inputFormat referenceFormat toExclusive boundary emptyBound offsets',
);
const OF_ADDED = among('aggregate replace maxLength onTruncate');

const inLong = (short, name) => (typeof short === 'string' ? { [name]: short } : short);
const withLast = (list, name, patch) => list.with(-1, { ...inLong(list.at(-1), name), ...patch });

function patchOfLookup(lookup, option, value) {
  const patch = { [option]: value };
  if (option === 'cache') return { cache: { ...inLong(lookup.cache, 'mode'), mode: value } };
  if (OF_CACHE.has(option)) return { cache: { ...inLong(lookup.cache, 'mode'), ...patch } };
  if (OF_FUZZY.has(option)) return { fuzzy: { ...lookup.fuzzy, ...patch } };
  if (option.startsWith('add.')) return { add: withLast(lookup.add, 'column', { [option.split('.')[1]]: value }) };
  if (OF_ADDED.has(option)) return { add: withLast(lookup.add, 'column', patch) };
  if (OF_KEY.has(option) && lookup.range) return { range: { ...lookup.range, ...patch } };
  if (OF_KEY.has(option)) return { on: withLast(lookup.on, 'input', patch) };
  if (option in lookupSchema.entries) return patch;
  return option in referenceSchema.entries ? { reference: { ...lookup.reference, ...patch } } : undefined;
}

/** Sets an option where a user would look for it: on the file that is at fault, the last key or the last added column. */
export function withOption(job, option, value, source) {
  if (option.startsWith('output.')) return { ...job, output: { ...job.output, [option.split('.')[1]]: value } };
  if (source === 'input' && option in fileSchema.entries) return { ...job, input: { ...job.input, [option]: value } };
  const patch = patchOfLookup(job.lookup, option, value);
  return patch ? { ...job, lookup: { ...job.lookup, ...patch } } : { ...job, run: { ...job.run, [option]: value } };
}
