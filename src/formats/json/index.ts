import type { Format } from '../format.ts';
import { readJson } from './read-json.ts';
import { writeJson } from './write-json.ts';

function formatOf(name: 'json' | 'jsonl'): Format {
  return {
    name,
    read: (bytes, request) => readJson(bytes, request, name === 'jsonl'),
    write: (columns, write) => writeJson(columns, write, name === 'jsonl'),
  };
}

export const json: Format = formatOf('json');
export const jsonLines: Format = formatOf('jsonl');
