/** The compiled kernel. assembly/embed.mjs writes one such module for each kind of runtime. */
export default function loadModule(): Promise<WebAssembly.Module>;
