// What the page calls the options of a job and their values: on their controls, and in advice that names them.
import type { Cure, LookupOptions } from 'rowmatch';
import { FORMAT_LABELS } from '../job/outputs.ts';
import { type OptionName, optionNamed } from '../library.ts';

export const lookupLabel = ({ name }: LookupOptions, at: number): string => name ?? `Lookup ${at + 1}`;

/** The files of both sides are read with the same controls. */
const rowOf = (name: string): ReturnType<typeof optionNamed> => optionNamed(name, 'input');

const valueLabelsOf = (name: string): Record<string, string> =>
  name === 'format' ? FORMAT_LABELS : (rowOf(name)?.valueLabels ?? {});

export const labelFor = (name: OptionName): string => rowOf(name)?.label ?? name;

/** The props of a Select. Its `value` gives the type of the choices. */
export function controlOf(name: OptionName): { label: string; choices: [never, string][] } {
  return { label: labelFor(name), choices: Object.entries(valueLabelsOf(name)) as [never, string][] };
}

export function choiceLabel(option: string, value: unknown): string {
  return Object.entries(valueLabelsOf(option)).find(([choice]) => choice === value)?.[1] ?? String(value);
}

/** Such as "Encoding: UTF-16". Undefined where the page has no one control for it. */
export function controlFor({ option, current, value = current }: Cure): string | undefined {
  const label = rowOf(option)?.label;
  if (value === undefined || value === null || value === true) return label;
  return label && (typeof value !== 'object' || Array.isArray(value))
    ? `${label}: ${choiceLabel(option, value)}`
    : undefined;
}
