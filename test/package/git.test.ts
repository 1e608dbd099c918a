import { pathToFileURL } from 'node:url';
import { beforeAll, describe } from 'vitest';
import { findProgram, lacks } from '../programs.ts';
import { commandSuite } from './command-suite.ts';
import { createWorkspace, type Installed, run } from './install.ts';

/** npm installs the development tools in a clone, and builds it. */
const INSTALL_MS = 900_000;

describe.skipIf(lacks('git', findProgram('git')))('installed from a git address', () => {
  const installed = {} as Installed;

  beforeAll(async () => {
    const { project, app, install, remove } = await createWorkspace();
    const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
    const git = (...words) => run(project, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...words);
    await git('init');
    await git('add', '.');
    await git('commit', '--message', 'Test');
    await install(`git+${pathToFileURL(project)}`);
    installed.app = app;
    return remove;
  }, INSTALL_MS);

  commandSuite(installed);
});
