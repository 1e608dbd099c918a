// Writes a loader for each kind of runtime beside the compiled kernel. "imports" in package.json picks one.
import { readFileSync, writeFileSync } from 'node:fs';

const folder = new URL('../dist/wasm/', import.meta.url);
const base64 = readFileSync(new URL('kernel.wasm', folder)).toString('base64');
const importing = (specifier) => `import module from '${specifier}';\nexport default async () => module;\n`;

const loaders = {
  // Edge platforms forbid compiling bytes, so their bundlers import the module.
  'workerd.js': importing('./kernel.wasm'),
  'edge-light.js': importing('./kernel.wasm?module'),
  // Inlined, it needs no file system, no request and no bundler set-up.
  // `Uint8Array.from` would list every letter first.
  'inline.js': `const base64 = '${base64}';
export default () => {
  const text = atob(base64);
  return WebAssembly.compile(new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)));
};\n`,
};

for (const [name, source] of Object.entries(loaders)) writeFileSync(new URL(name, folder), source);
