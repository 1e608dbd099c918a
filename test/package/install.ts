import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';

export const PROJECT = join(import.meta.dirname, '../..');
export const tool = (name: string) => join(PROJECT, 'node_modules/.bin', name);

/** Without the variables through which `npm test` tells a nested npm about this project. */
export const ENVIRONMENT = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
  ),
  NODE_ENV: undefined,
  NO_COLOR: '1',
  npm_config_update_notifier: 'false',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
};

export async function run(cwd: string, program: string, ...parameters: string[]) {
  try {
    return (await promisify(execFile)(program, parameters, { cwd, env: ENVIRONMENT, maxBuffer: 1 << 26 })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** A copy of the project, so that no build touches the files that other tests are running, and an empty app. */
export async function createWorkspace() {
  const folder = await mkdtemp(join(tmpdir(), 'rowmatch-package-'));
  const [project, app] = [join(folder, 'project'), join(folder, 'app')];
  await cp(PROJECT, project, { recursive: true, filter: (path) => !['node_modules', '.git'].includes(basename(path)) });
  await mkdir(app);
  await writeFile(join(app, 'package.json'), '{ "private": true, "type": "module" }');
  await cp(join(PROJECT, 'examples'), join(app, 'examples'), { recursive: true });
  await cp(join(import.meta.dirname, 'consumer'), app, { recursive: true });
  return {
    project,
    app,
    install: (source: string) => run(app, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source),
    remove: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export async function pack(project: string) {
  // npm 10 builds even when told to ignore scripts.
  await symlink(join(PROJECT, 'node_modules'), join(project, 'node_modules'));
  const printed = await run(project, 'npm', 'pack', '--ignore-scripts', '--silent');
  return join(project, printed.trim().split('\n').at(-1));
}

export interface Installed {
  app: string;
  tarball?: string;
}
