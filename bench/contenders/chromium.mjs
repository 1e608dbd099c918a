import { join } from 'node:path';
import { DATA_FOLDER } from '../data/generate.mjs';
import { openSite } from '../harness/chromium.mjs';
import { lookupSql, NO_DOWNLOADS } from './duckdb/sql.mjs';
import { lookupOf } from './rowmatch/job.mjs';

const site = await openSite(join(DATA_FOLDER, 'browser'));
export const { close } = site;

export async function run(task, { engine }) {
  const { page } = site;
  const paths = [task.input, task.lookups[0].reference];
  const order = { lookup: lookupOf(task.lookups[0]), sql: `${NO_DOWNLOADS}; ${lookupSql(task)}`, paths, ...task };
  await page.setInputFiles('input', paths);
  const [download, ms] = await Promise.all([
    page.waitForEvent('download'),
    page.evaluate((given) => window.time(...given), [engine, order]),
  ]);
  await download.saveAs(task.output);
  return { ms, peakBytes: await site.peakBytes(), note: `Chromium ${site.version}` };
}
