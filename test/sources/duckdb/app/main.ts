import { wrap } from 'comlink';

Object.assign(globalThis, { steps: wrap(new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' })) });
