// What the page shares with the library beyond its public functions, so that the two cannot disagree.
export type { ScratchOptions } from '../dist/adapters/worker/protocol.js';
export type { Block, RowIndex } from '../dist/adapters/worker/row-index.js';
export {
  MOST_MB_IN_MEMORY,
  privateFolder,
  removeAbandonedScratch,
  ScratchOutput,
} from '../dist/adapters/worker/scratch-file.js';
export * from '../dist/api/describe.js';
export { type Advice, partsOf } from '../dist/base/advice.js';
export { withFormulaEscaped, withFormulaRestored } from '../dist/base/formulas.js';
export { delimiterOfOutput, OUTPUT_NAMES, outputsSentTo } from '../dist/exec/outputs.js';
export { formatOfPath, promisedFormat } from '../dist/formats/file-names.js';
export { distinctNames } from '../dist/formats/writer.js';
export { MAX_COLUMNS as EXCEL_COLUMNS, MAX_ROWS as EXCEL_ROWS } from '../dist/formats/xlsx/excel.js';
export type { TextLayout } from '../dist/io/sink.js';
export * from '../dist/job/files.js';
export { indexesOf, indexFinder, looseName } from '../dist/job/find-column.js';
export { DEFAULT_FORMAT, FORMAT_NAMES, FORMATS, isTextFormat, type TextFormatName } from '../dist/job/formats.js';
export { hasKind, keyOptions, ruleOfMatch } from '../dist/job/keys.js';
export {
  cacheOptions,
  DEFAULT_BATCH_SIZE,
  DEFAULT_MIN_CONFIDENCE,
  DEFAULT_SIZE_MB,
  defaultRule,
  lookupName,
  planLookups,
} from '../dist/job/plan.js';
export { jobSchema } from '../dist/job/schema.js';
export { validate } from '../dist/job/validate.js';
export { isSameRule, NAMED_RULES, nameOfSwitches, type Switches, switchesOf } from '../dist/keys/rules.js';
export { KINDS } from '../dist/kinds/list.js';
export { type OptionName, optionNamed } from '../dist/options/option.js';
export { RULE } from '../dist/options/syntax.js';
export { commandOf } from '../dist/options/to-command.js';
