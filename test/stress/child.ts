import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

/** Runs a script beside this file on the built package, and gives what it prints as JSON. It must end by itself. */
export async function runScript(name, args = [], nodeOptions = []) {
  const script = fileURLToPath(new URL(`scripts/${name}.mjs`, import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [...nodeOptions, script, ...args], {
    timeout: 110_000,
  });
  return JSON.parse(stdout);
}
