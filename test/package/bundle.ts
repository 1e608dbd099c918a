import { build } from 'esbuild';

/** One script, as an edge platform's bundler makes it. On the neutral platform, a Node import fails the build. */
export async function bundle(folder: string, contents: string, condition: string, options = {}) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: folder },
    bundle: true,
    write: false,
    logLevel: 'silent',
    format: 'esm',
    platform: 'neutral',
    mainFields: ['browser', 'module', 'main'],
    conditions: [condition, 'worker', 'browser'],
    external: ['*.wasm'],
    ...options,
  });
  return outputFiles[0].text;
}
