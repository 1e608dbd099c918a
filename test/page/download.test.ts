// In every test of the page, the harness also fails if the Save picker is opened.
import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../chromium.ts';
import { eventually, folderWith, ORDERS, useWorkbench } from './harness.ts';

const LOOKUP = 'customers.csv --on login --on-no-match ignore';

describe.skipIf(lacksChromium())('the kept result and its download', () => {
  const open = useWorkbench();

  async function openWith(files = {}, input = 'orders.csv', reference = 'customers.csv') {
    const folder = folderWith(files);
    const bench = await open();
    await bench.give(folder.path(input), folder.path(reference));
    return { ...bench, folder };
  }

  test('the download does not read the files again, and a file that has changed is named and chosen again', async () => {
    const { page, button, field, problem, status, run, download, folder } = await openWith();
    await button('Run').dblclick();
    await eventually(status).toMatch(/^Done/);
    const expected = folder.rowmatch(`lookup orders.csv ${LOOKUP}`);
    folder.write('orders.csv', `${ORDERS}6,ruth0\n`);
    const [twice] = await Promise.all([page.waitForEvent('download'), button('Download CSV').dblclick()]);
    expect(twice.suggestedFilename()).toBe('orders-enriched.csv');
    expect((await download()).bytes).toEqual(expected);

    await button('Run').click();
    expect(await problem()).toContain('orders.csv has changed or moved since you chose it');
    await field('Choose orders.csv again').setInputFiles(folder.path('orders.csv'));
    await run();
    expect(`${(await download()).bytes}`).toContain('6,ruth0,Ruth');
  });

  test('a result cannot be downloaded under other settings, and goes with its file', async () => {
    const { page, button, field, run, status, scratchFiles, folder } = await openWith({ 'feb.csv': ORDERS });
    await run();
    await field('Repeated reference keys').selectOption('last');
    await eventually(() => button('Download CSV').isDisabled()).toBe(true);
    await field('Input file').setInputFiles(folder.path('feb.csv'));
    await eventually(status).toBe('Ready.');
    expect(await page.locator('.grid, .download').count()).toBe(0);
    await eventually(scratchFiles).toEqual([]);
  });

  test('the delimiter, decimal mark, BOM, name and misses are chosen', async () => {
    const { page, button, field, type, run, download, scratchFiles, folder } = await openWith(
      { 'orders.tsv': 'order\tlogin\n1\tana7\n2\tguest\n', 'rates.json': '[{"login":"ana7","rate":0.15}]' },
      'orders.tsv',
      'rates.json',
    );
    await run();
    expect(`${(await download()).bytes}`).toBe('order,login,rate\n1,ana7,0.15\n2,guest,\n');
    await field('Output delimiter').selectOption(';');
    await field('Decimal mark').selectOption(',');
    await field('Byte order mark').selectOption('true');
    expect(`${(await download()).bytes}`).toBe('\ufefforder;login;rate\n1;ana7;0,15\n2;guest;\n');
    await field('Only the misses').check();
    const misses = await download();
    expect([misses.name, `${misses.bytes}`]).toEqual(['orders-misses.csv', '\ufefforder;login\n2;guest\n']);
    await field('Only the misses').uncheck();

    await type('File name', 'x.xlsx');
    const { name, bytes } = await download('Download Excel');
    folder.write(name, bytes);
    expect(`${folder.rowmatch('preview x.xlsx')}`).toContain('0.15');
    await type('File name', 'x.pdf');
    await page.getByText('x.pdf would hold CSV').waitFor();
    expect(await button('Download CSV').isDisabled()).toBe(true);
    await eventually(scratchFiles).toHaveLength(1);
  });

  test('JSON Lines with a late member runs as JSON Lines, and the grid reaches its end', async () => {
    const lines = `${'{"id":12345678901234567890,"login":"ana7"}\n'.repeat(119_000)}{"login":"guest","late":1}\n`;
    const { field, part, run, rowsOf, download, folder } = await openWith({ 'in.jsonl': lines }, 'in.jsonl');
    await field('Output format').selectOption('jsonl');
    await run();
    await part('Match rows').press('End');
    await eventually(async () => (await rowsOf('Match rows')).slice(-2)).toEqual([
      '12345678901234567890|ana7|Costa, Ana',
      '|guest|',
    ]);
    const { bytes } = await download('Download JSON Lines');
    expect(bytes.equals(folder.rowmatch(`lookup in.jsonl ${LOOKUP}`))).toBe(true);
  });

  test('a row for each match can pass the limit of Excel, and a full disk is said to be', async () => {
    const { page, button, field, problem, run, scratchFiles } = await openWith({
      'orders.csv': `order,login\n${'1,ana7\n'.repeat(1024)}`,
      'customers.csv': `login,name\n${'ana7,Ana\n'.repeat(1024)}`,
    });
    await field('Repeated reference keys').selectOption('all');
    await run();
    await page.getByText('too large for Excel').waitFor();
    expect(await field('Output format').locator('option').allInnerTexts()).not.toContain('Excel');
    expect(await page.locator('.grid table').getAttribute('aria-rowcount')).toBe('1048577');

    const session = await page.context().newCDPSession(page);
    const { origin } = new URL(page.url());
    await session.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 4e6 });
    await button('Run').click();
    const said = await problem().finally(() => session.send('Storage.overrideQuotaForOrigin', { origin }));
    expect(said).toContain('the disk is full');
    await eventually(scratchFiles).toEqual([]);
  });

  /** Each row of the input gives 1 MB. */
  async function giveWide({ give, field }, rows) {
    const { path } = folderWith({
      'orders.csv': `order,login\n${'1,ana7\n'.repeat(rows)}`,
      'customers.csv': `login,name\n${`ana7,${'a'.repeat(10_000)}\n`.repeat(100)}`,
    });
    await give(path('orders.csv'), path('customers.csv'));
    await field('Repeated reference keys').selectOption('all');
  }

  test.each([
    ['after', 1],
    ['during', 5000],
  ])('a tab that is closed %s a run leaves no scratch file past the next visit', async (_, rows) => {
    const [closed, other] = [await open(), await open()];
    await giveWide(closed, rows);
    await closed.button('Run').click();
    await eventually(other.scratchFiles).toHaveLength(1);
    await eventually(closed.status).toMatch(rows === 1 ? /^Done/ : /^Running/);
    await closed.page.close();
    // A file that is still being written cannot be removed in the moment that a closing tab has.
    if (rows === 1) await eventually(other.scratchFiles).toEqual([]);
    await eventually(() => other.page.reload().then(other.scratchFiles)).toEqual([]);
  });

  test('without a private file system, an output past the stated limit is refused, and the next run works', async () => {
    const bench = await open();
    const { page, button, field, problem, run, download } = bench;
    await page.addInitScript('navigator.storage.getDirectory = () => Promise.reject(new Error())');
    await page.reload();
    await giveWide(bench, 5000);
    await page.getByText('kept in memory, up to 500 MB').waitFor();
    await button('Run').click();
    expect(await problem()).toContain('this window can keep 500 MB, since it has no private file system.');
    await field('Repeated reference keys').selectOption('first');
    await field('name').uncheck();
    await run();
    expect(`${(await download()).bytes}`).toBe(`order,login\n${'1,ana7\n'.repeat(5000)}`);
  });
});
