// Node takes longer to find and link a hundred small modules than to run a small job, so what it loads is bundled.
// Browsers and edge runtimes get the modules as tsc writes them, which their bundlers can split and shake.
import { chmod, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'rolldown';

/** Packages stay outside. Any other import is a path, on Windows perhaps with a drive. */
const PACKAGE = /^(?![./]|\w:[\\/])/;
const ENTRY = /^\.\/dist\/(.*)entry\.js$/;

const bundle = (input, output) =>
  build({ input, output: { comments: { jsdoc: false }, ...output }, platform: 'node', external: PACKAGE });

// Scripts read the paths in `exports`, so those stay plain, and an entry.js chooses through `imports` instead.
const { exports } = JSON.parse(await readFile('package.json', 'utf8'));
const folders = Object.values(exports).flatMap((target) => ENTRY.exec(target.node ?? target)?.[1] ?? []);
for (const folder of folders) {
  await writeFile(`dist/${folder}entry.js`, `export * from '#entry/${folder}index';\n`);
  await writeFile(`dist/${folder}entry.d.ts`, "export * from './index.js';\n");
}

// The bundles share their chunks, so that there is one RowmatchError. Each lies beside the module that it stands for,
// where it finds the scripts of its workers.
await rm('dist/chunks', { recursive: true, force: true });
await bundle(Object.fromEntries(folders.map((folder) => [`${folder}index.bundle`, `./src/${folder}index.ts`])), {
  dir: 'dist',
  chunkFileNames: 'chunks/[name]-[hash].js',
  // A group takes in all that its modules import.
  codeSplitting: { groups: [{ name: 'core', test: /src[\\/]index\.ts$/ }] },
});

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
