// Prints how well the built library does on the held-out generated tasks, and on the public ones if
// ROWMATCH_PUBLIC_DATA names their folder.
import { generatedTasks, HELD_OUT_SEED } from './generate.mjs';
import { figuresOf, publicSets } from './tasks.mjs';

const table = {};
for (const [set, tasks] of Object.entries({ ...(await publicSets()), ...generatedTasks(HELD_OUT_SEED) })) {
  const figures = Object.entries(await figuresOf(tasks));
  table[set] = Object.fromEntries(figures.map(([name, figure]) => [name, Number(figure.toFixed(3))]));
}
console.table(table);
