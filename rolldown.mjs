// Node takes longer to find and link a hundred small modules than to run a small job, so the programs that the package
// starts itself are bundled. The library stays as tsc writes it, for its users' own bundlers.
import { chmod } from 'node:fs/promises';
import { build } from 'rolldown';

/** Packages stay outside. Any other import is a path, on Windows perhaps with a drive. */
const PACKAGE = /^(?![./]|\w:[\\/])/;

const bundle = (input, output) => build({ input, output, platform: 'node', external: PACKAGE });

await bundle('./src/cli/main.ts', {
  dir: 'dist/cli',
  cleanDir: true,
  // One file for all that is imported at the start. The entry awaits the job, so no later part could import from it.
  codeSplitting: { groups: [{ name: 'core', tags: ['$initial'], test: (id) => !id.endsWith('main.ts') }] },
});
// The link that `npm link` made must still work after a build.
await chmod('dist/cli/main.js', 0o755);

// The library and the command each look for a thread's script beside themselves.
for (const dir of ['dist/adapters/node', 'dist/cli']) {
  await bundle('./src/adapters/node/slice-worker.ts', { dir, codeSplitting: false });
}
