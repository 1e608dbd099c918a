// Tells a sink of the rows that are written to it, which spares a reader of the output from scanning for them.
import type { WriteRequest, Writer } from '../formats/writer.ts';
import type { RowListener } from '../io/sink.ts';
import { newColumn } from '../kernel/columns.ts';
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
  const markers =
    route === ROUTE_MATCH ? valueCounts.map((_, lookup) => newColumn(scope, { kind: 'matched', lookup })) : [];
  return {
    ...writer,
    listener,
    add() {
      const missed = new Uint8Array(list.length);
      for (const marker of markers) {
        const { offsets } = list.text(marker);
        for (let row = 0; row < missed.length; row++)
          if (offsets[row + 1] - offsets[row] === 'false'.length) missed[row] = 1;
      }
      listener.add(missed);
      return writer.add();
    },
  };
}
