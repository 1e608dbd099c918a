import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test } from 'vitest';
import { type Installed, run } from './install.ts';

const ENRICHED = `order,customer,item,quantity,customer_name,city,postcode
1001,K1,"Pipe, 2"" brass",4,Nordlicht GmbH,Lübeck,23552
1002,K2,Valve,1,"Brassworks, Inc.",Holtsville,00501
1003,k3,Washer,250,unknown,,
1004,K9,Gasket,12,unknown,,
1005,K1,Valve,2,Nordlicht GmbH,Lübeck,23552
`;

/** What must work however the package was installed. */
export function commandSuite(installed: Installed) {
  const command = () => join(installed.app, 'node_modules/.bin/rowmatch');

  test('the command runs the example job', async () => {
    expect(await run(installed.app, command(), 'run', 'examples/job.json')).toBe(ENRICHED);
  });

  test('the library runs the example job', async () => {
    expect(await run(installed.app, 'node', 'run-job.js')).toBe(ENRICHED);
  });

  // A thread that cannot start changes nothing but the speed.
  test.each(['cli', 'adapters/node'])('the script of a thread starts from dist/%s', async (folder) => {
    const worker = new Worker(join(installed.app, 'node_modules/rowmatch/dist', folder, 'slice-worker.js'));
    onTestFinished(async () => void (await worker.terminate()));
    // A script that loads ends on this order, and one that does not raises an error.
    worker.postMessage({ slice: {} });
    expect(await once(worker, 'exit')).toEqual([1]);
  });

  test('the command serves the page', async () => {
    const server = spawn(command(), ['web', '--port', '0'], { cwd: installed.app });
    onTestFinished(() => void server.kill());
    const { value: address } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    const page = await (await fetch(address)).text();
    const script = await fetch(new URL(page.match(/<script[^>]* src="([^"]+)"/)[1], address));
    expect(script.headers.get('content-type')).toContain('javascript');
    expect(await script.text()).toContain('Worker');
  });
}
