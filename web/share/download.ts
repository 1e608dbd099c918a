/** The browser takes hold of the content when the download starts, which is soon after the click. */
const LINK_LIFE_MS = 30_000;

export function download(content: Blob, name: string): void {
  // With a type, the browser adds no extension of its own.
  const href = URL.createObjectURL(content.slice(0, content.size, 'application/octet-stream'));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE_MS);
}
