// The main job in each browser. They call home, so each runs in a network namespace that has only loopback.
import { execFile, spawnSync } from 'node:child_process';
import { machine } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { findChromium } from '../get-chromium.mjs';
import { findProgram, lacks } from '../programs.ts';
import { folderWith, ORDERS } from './harness.ts';

const ALONE = ['--map-root-user', '--net', 'sh', '-c', 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', 'sh'];
const WITH_DISPLAY = ['xvfb-run', '--auto-servernum', 'dbus-run-session', '--'];
const PROGRAMS = {
  chromium: findChromium(),
  firefox: findProgram('firefox-esr'),
  webkit: findProgram('xvfb-run') && findProgram('dbus-run-session') && findProgram('WebKitWebDriver'),
};
/** It comes with the driver. */
const MINI_BROWSER = findProgram('MiniBrowser', [`/usr/lib/${machine()}-linux-gnu/webkit2gtk-4.1`]);

describe.skipIf(lacks('a network namespace', spawnSync('unshare', [...ALONE, 'true']).status === 0))('the page', () => {
  for (const [browser, window, isInMemory] of [
    ['chromium', 'private', false],
    ['firefox', 'ordinary', false],
    ['firefox', 'private', true],
    // Unlike Safari, WebKitGTK has a private file system in no window.
    ['webkit', 'ordinary', true],
    ['webkit', 'private', true],
  ]) {
    const program =
      PROGRAMS[browser] && browser === 'webkit' && window === 'ordinary' ? MINI_BROWSER : PROGRAMS[browser];
    test.skipIf(lacks(browser, program))(`enriches a file in ${browser}'s ${window} window, also offline`, async () => {
      // Several reads and writes long.
      const folder = folderWith({ 'orders.csv': ORDERS + '6,ruth0\n7,"no one"\n'.repeat(80_000) });
      const options = { browser, program, isPrivate: window === 'private', folder: folder.path('.') };
      const job = [
        process.execPath,
        '--experimental-websocket',
        join(import.meta.dirname, 'main-job.mjs'),
        JSON.stringify(options),
      ];
      await promisify(execFile)('unshare', [...ALONE, ...(browser === 'webkit' ? WITH_DISPLAY : []), ...job], {
        env: { ...process.env, HOME: options.folder },
      });

      const saved = `${folder.rowmatch('lookup orders.csv customers.csv --on login --on-no-match ignore')}`;
      const seen = JSON.parse(`${folder.read('seen.json')}`, (key, text) => (key === 'saved' ? text === saved : text));
      const right = { firstRow: '11ana7Costa, Ana', saved: true };
      expect(seen).toEqual({ online: right, isInMemory, offline: right });
    });
  }
});
