import { readFileSync } from 'node:fs';

/** This process's peak resident bytes. On Linux `maxRSS` starts from the parent's, so the kernel is asked instead. */
export function peakBytes() {
  if (process.platform !== 'linux') return 1024 * process.resourceUsage().maxRSS;
  return 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}
