const whole = new Intl.NumberFormat('en');
const BYTE_UNITS = ['bytes', 'KB', 'MB', 'GB', 'TB'];

export const count = (number: number): string => whole.format(number);

export const counted = (number: number, noun: string, plural = `${noun}s`): string =>
  `${count(number)} ${number === 1 ? noun : plural}`;

/** Never rounds a few rows to none, or nearly all to all. */
export function percent(part: number, total: number): string {
  if (part === 0 || part === total) return part === 0 ? '0%' : '100%';
  return `${Math.min(99.9, Math.max(0.1, (100 * part) / total)).toFixed(1)}%`;
}

export function size(bytes: number): string {
  const power = Math.max(0, Math.floor(Math.log10(bytes) / 3));
  return `${+(bytes / 1000 ** power).toPrecision(3)} ${BYTE_UNITS[power]}`;
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.max(1, Math.round(ms))} ms` : `${(ms / 1000).toFixed(1)} s`;
}
