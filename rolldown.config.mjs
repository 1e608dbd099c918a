// Node takes longer to find and link a hundred small modules than to run a small job, so the programs that the package
// starts itself are bundled. The library stays as tsc writes it, for its users' own bundlers.
import { defineConfig } from 'rolldown';

const forNode = { platform: 'node', external: /^[^./]/ };

export default defineConfig([
  {
    ...forNode,
    input: './src/cli/main.ts',
    output: {
      dir: 'dist/cli',
      cleanDir: true,
      // One file for all that is imported at the start. The entry awaits the job, so no later part could import from it.
      codeSplitting: { groups: [{ name: 'core', tags: ['$initial'], test: (id) => !id.endsWith('main.ts') }] },
    },
  },
  {
    ...forNode,
    input: './src/adapters/node/slice-worker.ts',
    // The library and the command each look for it beside themselves.
    output: ['dist/adapters/node', 'dist/cli'].map((dir) => ({ dir, codeSplitting: false })),
  },
]);
