import { strToU8, zipSync } from 'fflate';

export function workbook(sheets: Record<string, string[][]>) {
  const names = Object.keys(sheets);
  const cell = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const parts = {
    '_rels/.rels': '<Relationships/>',
    'xl/workbook.xml': `<workbook><sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((name) => `<Relationship Id="${name}" Type="/worksheet" Target="${name}.xml"/>`).join('')}</Relationships>`,
  };
  for (const [name, rows] of Object.entries(sheets))
    parts[`xl/${name}.xml`] =
      `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(cell).join('')}</row>`).join('')}</sheetData></worksheet>`;
  return Buffer.from(zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]))));
}
