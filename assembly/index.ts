// What the host may call. src/kernel/exports.ts is the same list as TypeScript sees it.
export {
  connectOutlet,
  emitBatch,
  emitRow,
  newOutlets,
  outputLength,
  rowsRouted,
  takeOutput,
} from './emit/emit';
export { newPiece } from './emit/piece';
export { newWriter } from './emit/writer';
export * from './inspect';
export { newFolding } from './key/fold';
export { newForm } from './key/form';
export { heapBytes } from './memory/heap';
export { allocateIn, freeScope, newScope } from './memory/scope';
export { cellOf, matchOf, newColumn } from './run/column';
export { newKeyPart } from './run/keys';
export { entriesAsBatch, loadBatch, newLoad, searchBatch } from './run/load';
export { matchBatch, newLengthLimit, newLevel, newLookup, setLevelTable } from './run/match';
export { newTally, setTallyTable } from './run/tally';
export { newVerdict } from './run/verdict';
export { openWindow, readBatch, stageText } from './scan/read';
export { newReader } from './scan/reader';
export { checksum } from './table/checksum';
export { firstDuplicateFrom, nextEntry } from './table/entry';
export * from './table/image';
export { beginIndex, indexBatch } from './table/probe';
export { boundOf, newRanges } from './table/ranges';
export { addBlankEntry, findEntry, findOrAddEntry, freeTable, newTable } from './table/table';
