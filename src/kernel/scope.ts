import type { Pointer, Span } from './exports.ts';
import { type Kernel, NO_BYTES, spanOf } from './kernel.ts';

/** Kernel memory with one lifetime: the plan of a run or a load, and its passing tables. */
export interface Scope {
  readonly kernel: Kernel;
  readonly address: Pointer;
  keep(bytes: Uint8Array): Span;
  newTable(): Pointer;
  freeTable(table: Pointer): void;
  free(): void;
}

export function newScope(kernel: Kernel): Scope {
  const { call } = kernel;
  const address = call.newScope();
  const tables = new Set<Pointer>();
  return {
    kernel,
    address,
    keep(bytes) {
      if (bytes.length === 0) return NO_BYTES;
      const start = call.allocateIn(address, bytes.length);
      kernel.bytes().set(bytes, start >>> 0);
      return spanOf(start, bytes.length);
    },
    newTable() {
      const table = call.newTable();
      tables.add(table);
      return table;
    },
    freeTable(table) {
      if (tables.delete(table)) call.freeTable(table);
    },
    free() {
      for (const table of tables) call.freeTable(table);
      call.freeScope(address);
    },
  };
}

export function inScope<T>(kernel: Kernel, work: (scope: Scope) => T): T {
  const scope = newScope(kernel);
  try {
    return work(scope);
  } finally {
    scope.free();
  }
}

/** The kernel's lists are linked: each node is made with the address of the next. */
export function linkedList<T>(items: T[], newNode: (item: T, next: Pointer, index: number) => Pointer): Pointer {
  return items.reduceRight((next: Pointer, item, index) => newNode(item, next, index), 0);
}
