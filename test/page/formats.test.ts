import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../chromium.ts';
import { eventually, folderWith, useWorkbench } from './harness.ts';

describe.skipIf(lacksChromium())('other formats', () => {
  const open = useWorkbench();

  test.each([
    ['json', 'JSON'],
    ['jsonl', 'JSON Lines'],
    ['xlsx', 'Excel'],
    ['parquet', 'Parquet'],
    ['arrow', 'Arrow'],
    ['csv.gz', 'CSV'],
  ])('%s is read as input and reference, and written as by the command line', async (extension, label) => {
    const folder = folderWith();
    for (const name of ['orders', 'customers'])
      folder.rowmatch(`lookup ${name}.csv ${name}.csv --on login --add-nothing -o ${name}.${extension}`);
    folder.rowmatch(
      `lookup orders.${extension} customers.${extension} --on login --on-no-match ignore -o out.${extension}`,
    );
    const { give, field, run, rowsOf, download } = await open();
    await give(folder.path(`orders.${extension}`), folder.path(`customers.${extension}`));
    await run();
    await eventually(() => rowsOf('Match rows')).toContain('1|ana7|Costa, Ana');
    const isZipped = extension.endsWith('.gz');
    await (isZipped ? field('gzip').check() : field('Output format').selectOption({ label }));
    const { name, bytes } = await download(`Download ${label}`);
    expect(name).toBe(`orders-enriched.${extension}`);
    folder.write(name, bytes);
    // A workbook holds the time at which it was zipped.
    const content = (file) =>
      extension === 'xlsx'
        ? folder.rowmatch(`preview ${file}`)
        : isZipped
          ? gunzipSync(folder.read(file))
          : folder.read(file);
    expect(content(name)).toEqual(content(`out.${extension}`));
  });

  test('a key shows the type that a schema gives it', async () => {
    const folder = folderWith();
    folder.write('sizes.jsonl', '{"size":1,"label":"small"}\n{"size":2,"label":"large"}\n');
    folder.rowmatch('lookup sizes.jsonl sizes.jsonl --on size --add-nothing -o sizes.parquet');
    folder.write('parts.csv', 'part,size\nbolt,01\nnut,2\n');
    const { page, give } = await open();
    await give(folder.path('parts.csv'), folder.path('sizes.parquet'));
    await eventually(() => page.locator('.key-names').innerText()).toBe('size = size integer');
  });

  test('a member that comes too late for CSV is kept by a button that writes JSON Lines', async () => {
    const folder = folderWith();
    const early = `{"login":"ana7","note":"${'x'.repeat(1000)}"}\n`.repeat(5000);
    folder.write('late.jsonl', `${early}{"login":"ana7","late":1}\n`);
    const { page, give, download } = await open();
    await give(folder.path('late.jsonl'), folder.path('customers.csv'));
    await page.getByRole('button', { name: 'Run', exact: true }).click();
    await page.getByRole('button', { name: 'Write JSON Lines' }).click();
    const { bytes } = await download('Download JSON Lines');
    expect(JSON.parse(bytes.toString().trim().split('\n').at(-1))).toMatchObject({ login: 'ana7', late: 1 });
  });

  test('the grid of a wide file starts with its added columns in sight', async () => {
    const folder = folderWith();
    const names = Array.from({ length: 60 }, (_, at) => `column${at}`);
    folder.write('wide.csv', `login,${names}\nana7,${names}\n`);
    const { page, give, run } = await open();
    await give(folder.path('wide.csv'), folder.path('customers.csv'));
    await run();
    const rightOfAdded = () =>
      page
        .locator('.grid th.added')
        .first()
        .evaluate((cell) => cell.getBoundingClientRect().right);
    await eventually(rightOfAdded).toBeLessThan(page.viewportSize().width);
  });

  test("a workbook's sheets are offered by name", async () => {
    const { field, rowsOf, savedJob } = await open();
    await field('Reference file').setInputFiles(join(import.meta.dirname, '../fixtures/formats/libreoffice.xlsx'));
    await eventually(() => field('Sheet').locator('option').count()).toBe(2);
    const first = await rowsOf('First rows of the reference');
    const sheet = (await field('Sheet').locator('option').allInnerTexts())[1];
    await field('Sheet').selectOption(sheet);
    await eventually(async () => {
      const rows = await rowsOf('First rows of the reference');
      return rows.length > 0 ? rows : first;
    }).not.toEqual(first);
    expect((await savedJob()).lookups[0].reference).toEqual({ file: 'libreoffice.xlsx', sheet });
  });

  test('a paged cache file is read in place', async () => {
    const folder = folderWith();
    folder.rowmatch('cache build customers.csv --on login --compare ci_ai --paged -o customers.rmc');
    const { page, give, run, download } = await open();
    await give(folder.path('orders.csv'), folder.path('customers.rmc'));
    await page.getByRole('radio', { name: 'Partial', exact: true }).check();
    await page.getByText('Reads the page of each new key').waitFor();
    await run();
    expect((await download()).bytes).toEqual(
      folder.rowmatch('lookup orders.csv customers.rmc --on login --on-no-match ignore'),
    );
  });

  test('a cache file brings its keys and rule, and a damaged one is refused', async () => {
    const folder = folderWith();
    folder.rowmatch('cache build customers.csv --on login --compare ci_ai -o customers.rmc');
    folder.write('bad.rmc', 'login,name\nana7,Ana\nruth0,Ruth\n');
    const { page, give, field, problem, run, download } = await open();
    await give(folder.path('orders.csv'), folder.path('bad.rmc'));
    expect(await problem()).toContain('it is not a rowmatch cache file');
    await field('Reference file').setInputFiles(folder.path('customers.rmc'));
    await run();
    expect([await field('Rule').inputValue(), await field('Rule').isDisabled()]).toEqual(['ci_ai', true]);
    await eventually(() => page.locator('.rate').allInnerTexts()).toEqual(['20.0%', '60.0%', '80.0%', '80.0%']);
    expect((await download()).bytes).toEqual(
      folder.rowmatch('lookup orders.csv customers.rmc --on login --on-no-match ignore'),
    );
  });
});
