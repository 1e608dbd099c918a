// Tells a sink of the rows that are written to it, which spares a reader of the output from scanning for them.
import type { WriteRequest, Writer } from '../formats/writer.ts';
import type { RowListener } from '../io/sink.ts';
import { ROUTE_MATCH } from '../kernel/generated.ts';

export function tellingRows(writer: Writer, request: WriteRequest, listener: RowListener): Writer {
  const { scope, route, list, columns, input, options, valueCounts } = request;
  const delimiter = options.delimiter ?? input.csv?.delimiter ?? ',';
  const asRead = delimiter === input.csv?.delimiter ? input.csv : undefined;
  listener.start({
    columns: columns.map(({ name }) => name),
    added: columns.filter(({ source }) => source.kind !== 'input').map(({ name }) => name),
    delimiter,
    isSpaced: !!asRead?.isSpaced,
    hasPlainQuotes: !!asRead && !asRead.hasQuotes,
  });
  const { kernel } = scope;
  const lookups = route === ROUTE_MATCH ? valueCounts.length : 0;
  return {
    ...writer,
    listener,
    add() {
      const flags = kernel.call.gatherMisses(route, lookups) >>> 0;
      listener.add(kernel.bytes().slice(flags, flags + list.length));
      return writer.add();
    },
  };
}
