import { invalidJob } from '../errors.ts';
import type { Plugin } from '../plugin.ts';
import type { Format, FormatName } from './format.ts';
import { json, jsonLines } from './json/index.ts';

const BY_EXTENSION = new Map<string, FormatName>([
  ...['csv', 'tsv', 'txt'].map((extension): [string, FormatName] => [extension, 'csv']),
  ...['arrow', 'arrows', 'feather'].map((extension): [string, FormatName] => [extension, 'arrow']),
  ['json', 'json'],
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['xlsx', 'xlsx'],
  ['xlsm', 'xlsx'],
  ['parquet', 'parquet'],
]);

export function formatOfPath(path: unknown): FormatName | undefined {
  const extension = typeof path === 'string' ? /\.(\w+?)(?:\.gz)?$/i.exec(path)?.[1] : undefined;
  return BY_EXTENSION.get(extension?.toLowerCase() ?? '');
}

export const isJson = (format: FormatName): boolean => format === 'json' || format === 'jsonl';

export function findFormat(name: FormatName, use: Plugin[]): Format {
  const format = [json, jsonLines, ...use.map((plugin) => plugin.format)].find((each) => each?.name === name);
  if (format) return format;
  throw invalidJob(
    `The format ${name} is not loaded. Import ${name} from rowmatch/${name}, and pass use: [${name}()].`,
  );
}
