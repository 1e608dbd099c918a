// Serves a small app as each bundler makes it, with no configuration but what docs/worker.md asks for.
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build, createServer, preview } from 'vite';
import { expect, onTestFinished } from 'vitest';
import webpack from 'webpack';

const LOOPBACK = { host: '127.0.0.1', port: 0 };
const pageWith = (attributes) => `<!doctype html><link rel="icon" href="data:,"><script ${attributes}></script>`;

/** The files must include a main.js. */
export async function writeApp(parent: string, name: string, files: Record<string, string>) {
  const root = join(parent, name);
  await mkdir(root);
  const page = { 'index.html': pageWith('type="module" src="./main.js"') };
  for (const [file, text] of Object.entries({ ...page, ...files })) await writeFile(join(root, file), text);
  return root;
}

const viteConfig = (root) => ({ root, logLevel: 'error', appType: 'mpa' });

function served(server, files = []) {
  onTestFinished(() => server.close());
  return { address: server.resolvedUrls.local[0], files };
}

async function serveBuilt(root) {
  const server = await preview({ ...viteConfig(root), preview: LOOPBACK });
  return served(server, await readdir(join(root, 'dist'), { recursive: true }));
}

export const BUNDLERS = {
  async 'vite dev'(root) {
    const server = await createServer({ ...viteConfig(root), server: LOOPBACK });
    return served(await server.listen());
  },
  async 'vite build'(root) {
    await build(viteConfig(root));
    return serveBuilt(root);
  },
  async webpack(root) {
    const stats = await promisify(webpack)({
      mode: 'production',
      context: root,
      entry: './main.js',
      output: { path: join(root, 'dist') },
      optimization: { minimize: false },
      performance: false,
    });
    expect(stats.toString('errors-warnings')).toBe('webpack compiled successfully');
    await writeFile(join(root, 'dist/index.html'), pageWith('src="./main.js"'));
    return serveBuilt(root);
  },
};
