// Tells the kernel's JSON writer which members to leave out. Objects often spell a name in several ways, and a value
// that is to be gone must not stay for its spelling, so names are compared loosely.
import { looseName } from '../../job/find-column.ts';
import type { JsonReaderHandle } from '../../kernel/generated.ts';
import type { Scope } from '../../kernel/scope.ts';
import { prefixesOf } from '../paths.ts';
import { newReader } from './members.ts';

/** Each name is that of a member, or a dotted path. */
export function omittingReader(scope: Scope, names: string[]): JsonReaderHandle {
  const omitted = new Set(names.map(looseName));
  /** The objects that paths lead into, by the numbers that the kernel knows them under. */
  const prefixes = ['', ...new Set([...omitted].flatMap(prefixesOf))];
  const numbers = new Map(prefixes.map((prefix, number) => [prefix, number]));
  return newReader(scope, 0, (parent, name) => {
    const path = prefixes[parent] + looseName(name);
    return [numbers.get(`${path}.`) ?? 0, Number(omitted.has(path))];
  });
}
