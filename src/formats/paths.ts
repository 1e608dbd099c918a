// Dotted paths into nested objects, such as `user.id`.
import { errorAt, type Origin, type RowmatchError } from '../base/errors.ts';
import { quote } from '../base/wording.ts';

/** The starts of a path that end in a dot, shortest first. */
export function prefixesOf(path: string): string[] {
  return Array.from(path.matchAll(/\./g), ({ index }) => path.slice(0, index + 1));
}

/** The names that the values around the end of a path would have, outermost first. */
export const holdersOf = (path: string): string[] => prefixesOf(path).map((prefix) => prefix.slice(0, -1));

/**
 * The start of the path that leads to an array, where the object has no value for the whole path. An empty array holds
 * nothing that could be missed, and some programs write an empty object so.
 */
export function arrayOnPath(object: Record<string, unknown>, path: string): string | undefined {
  if (object[path] !== undefined) return undefined;
  for (const name of holdersOf(path)) {
    const value = object[name];
    if (Array.isArray(value) && value.length > 0) return name;
    if (typeof value !== 'object' || value === null) continue;
    const inner = arrayOnPath(value as Record<string, unknown>, path.slice(name.length + 1));
    if (inner !== undefined) return `${name}.${inner}`;
  }
  return undefined;
}

export function arrayError(path: string, array: string, place: Origin & { line: number }): RowmatchError {
  const problem = `the path ${quote(path)} meets ${quote(array)}, which is an array.`;
  const cure = 'A path leads only through objects, so make each element of the array a row of its own.';
  return errorAt('type_mismatch', { ...place, column: path }, `${problem} ${cure}`);
}
