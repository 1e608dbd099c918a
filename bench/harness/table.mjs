export const whole = (number) => Math.round(number).toLocaleString('en-US');

/** Prints rows of cells under a title: the first column to the left, the others to the right. */
export function printTable(title, rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const align = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  console.log(`\n${title}`);
  for (const row of rows) console.log(`  ${row.map(align).join('   ')}`.trimEnd());
}
