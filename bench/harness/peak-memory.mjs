import { readFileSync } from 'node:fs';

/** A process's peak resident bytes. Linux only. */
export function peakBytesOf(pid) {
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
}

/** This process's own. On Linux `maxRSS` starts from the parent's, so the kernel is asked instead. */
export const peakBytes = () =>
  process.platform === 'linux' ? peakBytesOf('self') : 1024 * process.resourceUsage().maxRSS;
