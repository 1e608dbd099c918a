import { readFile, writeFile } from 'node:fs/promises';
import { inferSchema, initParser } from 'udsv';

/** Through JSON, so that the objects and their strings are laid out as an application's would be. */
async function objectsOf(path) {
  const text = await readFile(path, 'utf8');
  return JSON.parse(JSON.stringify(initParser(inferSchema(text)).stringObjs(text)));
}

/** Makes a contender of `enrich(rows, referenceRows, lookup)`. Only that call is timed, not reading and writing. */
export function timedOnObjects(enrich) {
  return async ({ input, output, lookups: [lookup] }) => {
    const rows = await objectsOf(input);
    const referenceRows = await objectsOf(lookup.reference);
    const start = performance.now();
    const enriched = await enrich(rows, referenceRows, lookup);
    const ms = performance.now() - start;
    const lines = [Object.keys(enriched[0]).join(), ...enriched.map((row) => Object.values(row).join())];
    await writeFile(output, `${lines.join('\n')}\n`);
    return { ms };
  };
}
