// The parts of a workbook of one sheet, other than that sheet.
import { MAX_DIGITS } from './excel.ts';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT = 'application/vnd.openxmlformats';
const FIRST_CUSTOM_FORMAT = 164;

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const NAMESPACE = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
export const SHEET_PATH = 'xl/worksheets/sheet1.xml';

/** Each cell style's position. `whole` is followed by one for each number of decimals. */
export const STYLE = { general: 0, header: 1, text: 2, date: 3, seconds: 4, milliseconds: 5, whole: 6 } as const;
const PATTERNS = [
  'yyyy\\-mm\\-dd',
  'yyyy\\-mm\\-dd\\ hh:mm:ss',
  'yyyy\\-mm\\-dd\\ hh:mm:ss.000',
  '0',
  ...Array.from({ length: MAX_DIGITS }, (_, index) => `0.${'0'.repeat(index + 1)}`),
];
const [GENERAL_FORMAT, TEXT_FORMAT] = [0, 49];

const list = (tag: string, items: string[]): string => `<${tag} count="${items.length}">${items.join('')}</${tag}>`;
const font = (weight: string): string => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;
const fill = (pattern: string): string => `<fill><patternFill patternType="${pattern}"/></fill>`;
const style = (format: number, font = 0): string =>
  `<xf numFmtId="${format}" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;
const override = (path: string, type: string): string =>
  `<Override PartName="/${path}" ContentType="${CONTENT}-officedocument.spreadsheetml.${type}+xml"/>`;

function links(targets: Record<string, string>): string {
  const items = Object.entries(targets).map(
    ([type, target], index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${items.join('')}</Relationships>`;
}

export const FIXED_PARTS: Record<string, string> = {
  '[Content_Types].xml': [
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
    `<Default Extension="rels" ContentType="${CONTENT}-package.relationships+xml"/>`,
    '<Default Extension="xml" ContentType="application/xml"/>',
    override('xl/workbook.xml', 'sheet.main'),
    override(SHEET_PATH, 'worksheet'),
    override('xl/styles.xml', 'styles'),
    '</Types>',
  ].join(''),
  '_rels/.rels': links({ officeDocument: 'xl/workbook.xml' }),
  'xl/_rels/workbook.xml.rels': links({ worksheet: 'worksheets/sheet1.xml', styles: 'styles.xml' }),
  'xl/workbook.xml': `<workbook ${NAMESPACE} xmlns:r="${RELATIONSHIPS}"><bookViews><workbookView/></bookViews><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  'xl/styles.xml': [
    `<styleSheet ${NAMESPACE}>`,
    list(
      'numFmts',
      PATTERNS.map((code, index) => `<numFmt numFmtId="${FIRST_CUSTOM_FORMAT + index}" formatCode="${code}"/>`),
    ),
    list('fonts', [font(''), font('<b/>')]),
    list('fills', [fill('none'), fill('gray125')]),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', [
      style(GENERAL_FORMAT),
      style(TEXT_FORMAT, 1),
      style(TEXT_FORMAT),
      ...PATTERNS.map((_, index) => style(FIRST_CUSTOM_FORMAT + index)),
    ]),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    '</styleSheet>',
  ].join(''),
};
