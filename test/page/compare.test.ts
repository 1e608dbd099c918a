import { describe, expect, test } from 'vitest';
import { lacksChromium } from '../chromium.ts';
import { eventually, folderWith, useWorkbench } from './harness.ts';

describe.skipIf(lacksChromium())('comparing rules on the small sample', () => {
  const open = useWorkbench();

  async function openSample() {
    const bench = await open();
    await bench.button('Try a small sample').click();
    return { ...bench, rates: () => bench.page.locator('.rate').allInnerTexts() };
  }

  test('shows each rate, the keys that differ and why, the near misses and the merged keys', async () => {
    const { part, choose, rowsOf, rates } = await openSample();
    await eventually(rates).toEqual(['25.0%', '66.7%', '75.0%', '83.3%']);
    expect(await rowsOf('Keys that differ')).toEqual([
      'Ruth0|ruth0|Case|2|–|✓|✓|✓',
      'jose2|josé2|Accents|1|–|–|✓|✓',
      'kofi1␣|kofi1|Trailing space|1|–|✓|✓|✓',
      'RUTH0|ruth0|Case|1|–|✓|✓|✓',
      'mei4NBSP|mei4|Other space|1|–|–|–|✓',
      'Björn3|björn3|Case|1|–|✓|✓|✓',
    ]);
    await choose('Accents (1)');
    await eventually(() => part('Keys that differ').locator('mark').allInnerTexts()).toEqual(['e', 'é']);
    await choose('Never matched');
    await eventually(() => rowsOf('Never matched')).toEqual([
      '0042|42|Leading zeros|1|9|Ignore leading zeros',
      'guest|None||1|12|',
    ]);
    await choose('Merged keys');
    await eventually(() => rowsOf('Merged keys')).toEqual(['zoë5zoe5|ci_ai, loose']);
  });

  test('a switch adds its own bar, and one click adopts a rule for the run', async () => {
    const { page, part, button, field, rates, run, rowsOf } = await openSample();
    await button('Use ci').click();
    await eventually(() => field('Rule').inputValue()).toBe('ci');
    await part('Compare').getByRole('checkbox', { name: 'Leading zeros' }).check();
    await eventually(rates).toEqual(['25.0%', '66.7%', '75.0%', '83.3%', '75.0%']);
    expect(await page.locator('.rule-words').innerText()).toContain('letter case, trailing spaces, leading zeros');
    await part('Matching').getByRole('checkbox', { name: 'Leading zeros' }).uncheck();
    await eventually(() => field('Rule').inputValue()).toBe('ci');
    await button('Use loose').click();
    await run();
    expect((await rowsOf('Statistics of the run'))[0]).toContain('full|loose|10|2');
  });

  test('one key is tried under every rule', async () => {
    const { page, choose, field } = await openSample();
    const marks = () => page.locator('.answers .match-mark').allInnerTexts();
    await choose('Try a key');
    await field('Value of login').fill('JOSE2 ');
    await eventually(marks).toEqual(['– No match', '– No match', '✓ Matches', '✓ Matches']);
    await field('Value of login').fill('ana7');
    await eventually(marks).toEqual(Array(4).fill('✓ Matches'));
    expect(await page.locator('.answers .found-values').first().innerText()).toContain('Ana');
    await field('Value of login').fill('042');
    await page.getByText('The nearest key is 42').waitFor();
  });

  test('the full cache and the partial cache over DuckDB differ, until they are given one rule', async () => {
    const { page, button, choose, field } = await openSample();
    await choose('Full or partial cache');
    await button('Run both caches').click();
    await page.getByText('The partial cache matches 5 rows more, because it compares by ci').waitFor();
    expect(await page.getByRole('row', { name: /^Queries/ }).innerText()).toMatch(/–\s+1$/);
    await field('Give both the rule strict').check();
    await page.getByText('The partial cache matches').waitFor({ state: 'detached' });
    await button('Run both caches').click();
    await page.getByText('Both caches match 3 rows, with the same values.').waitFor();
  });

  async function openWith(orders, customers) {
    const bench = await open();
    const { path } = folderWith({ 'orders.csv': orders, 'customers.csv': customers });
    await bench.give(path('orders.csv'), path('customers.csv'));
    return bench;
  }

  test('changed values, merged keys and a cure show, and every key can be searched and downloaded', async () => {
    const strays = Array.from({ length: 1200 }, (_, at) => `stray${at}\n`).join('');
    const { page, button, choose, download, rowsOf, type } = await openWith(
      `login\nABC\n007a\n${strays}`,
      'login,name\nabc,Lower\nabc,Again\nABC,Upper\n7A,Bond\n',
    );
    await eventually(() => page.locator('.rule-effect').nth(1).textContent()).toBe(
      '+0 rows changes 1 row merges 1 key',
    );
    await choose('Full or partial cache');
    await button('Run both caches').click();
    await page.getByText('The partial cache gives 1 row other values').waitFor();
    expect(await rowsOf('Keys that differ')).toEqual(['ABC|ABC name: Upper|Case|1|✓|abc name: Lower']);

    await choose('Rules');
    await choose('Never matched');
    await button('Ignore case and leading zeros').click();
    await page.getByText('+1 row', { exact: true }).waitFor();
    await type('Search all keys', 'STRAY1199');
    await eventually(() => rowsOf('Never matched')).toEqual(['stray1199|None||1|1,203|']);
    expect((await download('Download all findings')).bytes.toString().match(/^unmatched,/gm)).toHaveLength(1200);

    await choose('Full or partial cache');
    await page.getByText('Both use your rule').waitFor();
  });

  test('the estimate counts fallbacks, and says why it cannot be made', async () => {
    const { page, field, part } = await open();
    const lookup = {
      reference: { file: 'customers.csv' },
      on: ['id'],
      fallback: { on: [{ input: 'old', reference: 'id' }] },
    };
    const jobOf = (each) => JSON.stringify({ input: { file: 'orders.csv' }, lookups: [each] });
    const { path } = folderWith({
      'orders.csv': 'id,old\n1,9\nn/a,2\n',
      'customers.csv': 'id,name\n1,Ana\n2,Kofi\n',
      'fallback.json': jobOf(lookup),
      'typed.json': jobOf({ ...lookup, on: [{ input: 'id', type: 'integer' }] }),
    });
    const openJob = (name) => field('Open job').setInputFiles([name, 'orders.csv', 'customers.csv'].map(path));
    const estimate = () => page.locator('.estimate').innerText();
    await openJob('fallback.json');
    await eventually(estimate).toBe('100% will match 2 of 2 rows');
    await openJob('typed.json');
    await eventually(estimate).toMatch(/^No estimate\..*"n\/a".*does not read as integer/);
    await part('Compare').getByText('1 row passed over').waitFor();
  });

  test('the estimate of a sorted input is right, and says what it rests on', async () => {
    const { page, field } = await open();
    const estimate = () => page.locator('.estimate').innerText();
    const give = (name, text) => field('Input file').setInputFiles(folderWith({ [name]: text }).path(name));
    const sorted = (rows, row) => row('ana7').repeat(rows / 4) + row('gone').repeat((rows * 3) / 4);
    const note = 'x'.repeat(200);
    const csv = (rows, text) => `Orders\n\nlogin;note\n${sorted(rows, (login) => `${login};"${text}"\r\n`)}`;
    await field('Reference file').setInputFiles(folderWith().path('customers.csv'));
    await give('small.csv', csv(8000, note));
    await eventually(estimate).toBe('25.0% will match 2,000 of 8,000 rows');
    const spread = /^About 2[45]\.\d% will match judging by [12],\d+ rows from across the file$/;
    await give('large.csv', csv(48_000, note));
    await eventually(estimate).toMatch(spread);
    await give('breaks.csv', csv(48_000, `${note}\ngone;a\nb`));
    await eventually(estimate).toBe('About 100% will match judging by the first 1,000 rows; the rest may differ');
    await give(
      'large.jsonl',
      sorted(48_000, (login) => `${JSON.stringify({ login, note })}\n`),
    );
    await eventually(estimate).toMatch(spread);
  });

  test('a key that searches offers only what applies to it, and lists the columns that a run writes', async () => {
    const { page, field, part, run, download, openAdvanced, rowsOf } = await open();
    const jobOf = (on) =>
      JSON.stringify({
        input: { file: 'orders.csv' },
        lookups: [{ reference: { file: 'customers.csv' }, on, add: ['id'], noMatch: 'ignore' }],
      });
    const { path } = folderWith({
      'orders.csv': 'name,city,Term\nAna Costa Ltd,Porto,1\nnobody,Ulm,2\n',
      'customers.csv': 'id,name,city\n1,Ana Costa,Porto\n',
      'fuzzy.json': jobOf(['name', 'city'].map((input) => ({ input, match: 'fuzzy' }))),
      'term.json': jobOf([{ input: 'name', match: 'term' }]),
    });
    const listed = () =>
      page
        .getByRole('checkbox', { name: /^Write / })
        .evaluateAll((boxes) => boxes.map((box) => box.ariaLabel?.replace('Write ', '')).join());
    for (const name of ['fuzzy.json', 'term.json']) {
      await field('Open job').setInputFiles([name, 'orders.csv', 'customers.csv'].map(path));
      await page
        .locator('.key-names', { hasText: name.split('.')[0] })
        .first()
        .waitFor();
      await run();
      const [header] = `${(await download()).bytes}`.split('\n');
      if (!(await listed())) await openAdvanced();
      await eventually(listed).toBe(header);
      expect(await page.getByRole('radio', { name: 'Full or partial cache' }).count()).toBe(0);
    }
    expect(await rowsOf('Statistics of the run')).toEqual([expect.stringMatching(/^Lookup 1\|/)]);
    expect(await part('Compare').innerText()).toContain('there are no keys to compare');
    expect(await page.locator('.notice.problem, .estimate, a[href="#compare"]').count()).toBe(0);
  });
});
