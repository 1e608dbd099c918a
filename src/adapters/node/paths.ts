// Where a path leads, through links and the names of open descriptors.
import { readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';

/** As a path: standard input or output. */
export const STANDARD_STREAM = '-';
export const [STDIN, STDOUT, STDERR] = [0, 1, 2];

const DESCRIPTOR = new RegExp(`^/(?:dev|proc/${process.pid})/fd/(\\d+)$`);
/** As many as Linux follows. */
const MOST_LINKS = 40;

export function refuseFolder(stats: Stats | undefined, cure = 'Name a file in it.'): void {
  if (stats?.isDirectory()) throw new Error(`it is a folder. ${cure}`);
}

export function attempt<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch {
    return undefined;
  }
}

/** Like realpath, but the file need not exist yet, and a descriptor such as /dev/fd/1 is not followed to its file. */
export function followLinks(path: string): string {
  let next = path;
  for (let links = 0; links < MOST_LINKS; links++) {
    const folder = attempt(() => realpathSync.native(dirname(next))) ?? resolve(dirname(next));
    const location = join(folder, basename(next));
    const target = DESCRIPTOR.test(location) ? undefined : attempt(() => readlinkSync(location));
    if (target === undefined) return location;
    // Not joined, which would cancel a ".." against a link before it.
    next = isAbsolute(target) ? target : folder + sep + target;
  }
  return next;
}

/**
 * A thread that waits on a pipe cannot be stopped, and keeps the process from ending, so the event loop watches pipes
 * instead. Only Linux is relied on to tell a named pipe that has no writer yet from one that has ended.
 */
export const isWatchablePipe = (stats: Stats): boolean => stats.isFIFO() && process.platform === 'linux';

/** The open descriptor that a path names, such as 2 for /dev/stderr. `standard` is what "-" means. */
export function descriptorOf(path: string, standard: number): number | undefined {
  if (path === STANDARD_STREAM) return standard;
  const digits = DESCRIPTOR.exec(followLinks(path))?.[1];
  return digits === undefined ? undefined : Number(digits);
}
