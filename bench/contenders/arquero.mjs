import { writeFile } from 'node:fs/promises';
import { loadCSV } from 'arquero';

export async function run({ input, output, lookups: [{ reference, on, add }] }) {
  const rows = await loadCSV(input, { autoType: false });
  const table = await loadCSV(reference, { autoType: false });
  await writeFile(output, rows.lookup(table, [on, on], add).toCSV());
}
