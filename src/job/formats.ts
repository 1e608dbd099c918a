// What the library, the command and the page know of each format without loading it. They ask these properties, and
// never compare a format's name. The code that reads and writes a format is found by formats/find-format.ts.

export interface FormatDescriptor {
  label: string;
  /** The endings that messages suggest. The first is the format's name. */
  extensions: string[];
  /** Endings that are also read as this format. */
  otherExtensions?: string[];
  /** The types in which the edge handler takes and gives it. */
  mediaTypes?: { name: string; extension: string; delimiter?: string }[];
  /** It has an encoding, and the core reads and writes it. Any other format needs its plugin in `use`. */
  isText?: boolean;
  /** It has a delimiter, quotes and a header line. */
  isDelimited?: boolean;
  /** Each row is an object that names its own members, and is copied whole to an output that is of objects too. */
  passesObjects?: boolean;
  /** Its rows are lines, so its last lines may be a footer. */
  hasLines?: boolean;
  hasSheets?: boolean;
  /** It has a schema that may hold structs, and a set of its files may be partitioned by folder. */
  isColumnar?: boolean;
  /** Where it comes as a stream, all of it may have to be in memory at once. */
  isHeldWhole?: boolean;
}

const DESCRIPTORS = {
  csv: {
    label: 'CSV',
    extensions: ['csv', 'tsv'],
    otherExtensions: ['txt'],
    mediaTypes: [
      { name: 'text/csv', extension: 'csv' },
      { name: 'text/tab-separated-values', extension: 'tsv', delimiter: '\t' },
    ],
    isText: true,
    isDelimited: true,
    hasLines: true,
  },
  json: {
    label: 'JSON',
    extensions: ['json'],
    mediaTypes: [{ name: 'application/json', extension: 'json' }],
    isText: true,
    passesObjects: true,
  },
  jsonl: {
    label: 'JSON Lines',
    extensions: ['jsonl'],
    otherExtensions: ['ndjson'],
    mediaTypes: [
      { name: 'application/x-ndjson', extension: 'ndjson' },
      { name: 'application/jsonl', extension: 'jsonl' },
    ],
    isText: true,
    passesObjects: true,
    hasLines: true,
  },
  xlsx: {
    label: 'Excel',
    extensions: ['xlsx'],
    otherExtensions: ['xlsm'],
    hasLines: true,
    hasSheets: true,
    isHeldWhole: true,
  },
  parquet: { label: 'Parquet', extensions: ['parquet'], isColumnar: true, isHeldWhole: true },
  arrow: {
    label: 'Arrow',
    extensions: ['arrow'],
    otherExtensions: ['arrows', 'feather'],
    isColumnar: true,
    isHeldWhole: true,
  },
} satisfies Record<string, FormatDescriptor>;

export type FormatName = keyof typeof DESCRIPTORS;
export type TextFormatName = {
  [Name in FormatName]: (typeof DESCRIPTORS)[Name] extends { isText: true } ? Name : never;
}[FormatName];

export const FORMATS: Record<FormatName, FormatDescriptor> = DESCRIPTORS;
export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];
/** For a file whose name says nothing. */
export const DEFAULT_FORMAT = 'csv';

export const isTextFormat = (name: FormatName): name is TextFormatName => !!FORMATS[name].isText;
