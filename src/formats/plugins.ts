// Every format that is not in the core, for Node and the page. Were the core to import this list, every edge bundle
// would take in their libraries.
import type { FormatName, TextFormatName } from '../job/formats.ts';
import { arrow } from './arrow/index.ts';
import type { FilePlugin } from './format.ts';
import { parquet } from './parquet/index.ts';
import { xlsx } from './xlsx/index.ts';

const PLUGINS: Record<Exclude<FormatName, TextFormatName>, () => FilePlugin> = { xlsx, parquet, arrow };

export const formatPlugins = (): FilePlugin[] => Object.values(PLUGINS).map((plugin) => plugin());
