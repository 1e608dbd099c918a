// Reads a file that never ends: `start`, and then `piece` again and again, with # as a running number.
import { gzipSync } from 'node:zlib';
import { createLookup } from 'rowmatch';

const { start, piece, times = 1 << 16, side, cache, ...options } = JSON.parse(process.argv[2]);
let [bytes, number] = [0, 0];

function send(controller, text) {
  bytes += text.length;
  controller.enqueue(options.gzip ? gzipSync(text) : Buffer.from(text));
}
const data = new ReadableStream({
  start: (controller) => send(controller, start),
  pull: (controller) =>
    send(
      controller,
      `${piece.repeat(times)}${options.end ?? ''}`.replaceAll('#', () => number++),
    ),
});
const files = { input: { data: 'sku\nK1\n' }, reference: { data: 'sku\nK1\n' } };
const { end, ...reading } = options;
files[side] = { ...reading, data };

const before = process.memoryUsage.rss();
try {
  const lookup = await createLookup({ reference: files.reference, on: ['sku'], noMatch: 'drop', cache });
  await lookup.run(files.input, { output: { match: new WritableStream() } });
} catch ({ code, message }) {
  console.log(JSON.stringify({ code, message, bytes, grownBytes: process.resourceUsage().maxRSS * 1024 - before }));
}
