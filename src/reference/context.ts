import type { Kernel } from '../kernel/kernel.ts';
import type { Plugin } from '../plugin.ts';
import type { Progress } from '../report.ts';

/** What loading a lookup's references works with. */
export interface LoadContext {
  kernel: Kernel;
  use: Plugin[];
  signal: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Registers something to close with the lookup. */
  own(resource: { close(): Promise<void> }): void;
}
