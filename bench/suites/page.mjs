// What a user of the built page would feel. Each figure comes from a new browser.
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { generate } from '../data/generate.mjs';
import { orders } from '../data/orders.mjs';
import { openSite } from '../harness/chromium.mjs';
import { megabytes, verdict } from '../harness/print-race.mjs';
import { printTable, whole } from '../harness/table.mjs';

const SITE = fileURLToPath(new URL('../../dist/web', import.meta.url));
const SWITCHES = ['Case', 'Accents', 'Leading zeros', 'Case', 'Accents', 'Leading zeros'];

async function visit(measure) {
  const site = await openSite(SITE);
  return measure(site).finally(site.close);
}

const button = (page, name) => page.getByRole('button', { name, exact: true });

async function give(page, rows) {
  const { input, lookups } = (await generate(orders({ rows }))).full;
  await page.getByLabel('Input file').setInputFiles(input);
  await page.getByLabel('Reference file').setInputFiles(lookups[0].reference);
  await page.getByText('will match').waitFor();
}

async function run(page) {
  await button(page, 'Run').click();
  await page.getByText(/^Done: /).waitFor();
}

/** With what is fetched ahead for use offline. */
async function firstLoadKilobytes({ page, served }) {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.waitForLoadState('networkidle');
  const files = await Promise.all(Array.from(served, (path) => readFile(join(SITE, path))));
  return files.reduce((sum, file) => sum + gzipSync(file).length, 0) / 1000;
}

/** The longest wait between two ticks of a timer, which also counts waiting for a core. */
async function longestBlockMs({ page }) {
  await give(page, 2_000_000);
  await page.evaluate(() => {
    let last = performance.now();
    window.longest = 0;
    setInterval(() => {
      window.longest = Math.max(window.longest, performance.now() - last);
      last = performance.now();
    });
  });
  await run(page);
  await page.locator('.grid td').first().waitFor();
  return page.evaluate(() => window.longest);
}

/** From the click to the first frame with the new figures. */
async function timeSwitch(checkbox) {
  const comparison = checkbox.closest('.comparison');
  const start = performance.now();
  checkbox.click();
  for (const busy of ['true', 'false']) while (comparison.ariaBusy !== busy) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}

async function slowestSwitchMs({ page }) {
  await give(page, 100_000);
  await page.locator('.comparison[aria-busy=false] .rate').first().waitFor();
  const times = [];
  for (const name of SWITCHES)
    times.push(await page.locator('.comparison').getByRole('checkbox', { name, exact: true }).evaluate(timeSwitch));
  return Math.max(...times);
}

async function enrichAndSave({ page, peakBytes }, rows) {
  // Nothing can press the buttons of the system's file picker, so this goes through a scratch file.
  await page.evaluate(() => delete window.showSaveFilePicker);
  await give(page, rows);
  const start = performance.now();
  await run(page);
  const runMs = performance.now() - start;
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download CSV').click()]);
  const { size } = await stat(await download.path());
  return { rows, savedBytes: size, runMs, saveMs: performance.now() - start - runMs, peakBytes: await peakBytes() };
}

export default async function workbench() {
  const figures = [
    { name: 'first load, KB gzip', value: await visit(firstLoadKilobytes), under: 150 },
    { name: 'longest block of the main thread in a run, ms', value: await visit(longestBlockMs), under: 100 },
    { name: 'slowest update after a switch, 100,000 rows, ms', value: await visit(slowestSwitchMs), under: 200 },
  ];
  printTable('The page', [
    ['', '', 'target'],
    ...figures.map(({ name, value, under }) => [name, whole(value), `under ${under}: ${verdict(value < under)}`]),
  ]);

  const saves = [];
  for (const rows of [2_000_000, 20_000_000]) saves.push(await visit((site) => enrichAndSave(site, rows)));
  printTable('Enriched and saved on the page', [
    ['rows', 'MB saved', 'run, ms', 'save, ms', 'peak MB of the largest process'],
    ...saves.map(({ rows, savedBytes, runMs, saveMs, peakBytes }) => [
      whole(rows),
      megabytes(savedBytes),
      whole(runMs),
      whole(saveMs),
      megabytes(peakBytes),
    ]),
  ]);
  return { figures, saves };
}
