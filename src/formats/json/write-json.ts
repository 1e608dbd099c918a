// Gathers JSON and JSON Lines. An object of the input keeps its bytes, and any other row becomes an object.
import { decodeText, encodeText } from '../../kernel/cells.ts';
import { newColumn } from '../../kernel/columns.ts';
import { JSON_MEMBER, JSON_WRITER, type JsonMemberHandle, ROUTE_MATCH } from '../../kernel/generated.ts';
import { linkedList } from '../../kernel/scope.ts';
import { jsonKindOf } from '../batch.ts';
import { holdersOf } from '../paths.ts';
import { distinctNames, FLUSH_BYTES, type OutputColumn, ownWidth, type WriteRequest, type Writer } from '../writer.ts';
import { omittingReader } from './omitted.ts';

const ARRAY = { before: '[\n', between: ',\n', after: '' };
const LINES = { before: '', between: '', after: '\n' };

const withColon = (name: string): Uint8Array => encodeText(`${JSON.stringify(name)}:`);

/** The objects along a dotted path, innermost first, each named by the rest of the path. */
function parentsOf({ scope, scanner }: WriteRequest, path: string): JsonMemberHandle | 0 {
  return linkedList<string, JsonMemberHandle>(holdersOf(path).reverse(), (holder, parent) =>
    scope.create(JSON_MEMBER, {
      name: scope.keep(withColon(path.slice(holder.length + 1))),
      slot: scanner.memberSlot?.(holder, 'path'),
      parent,
    }),
  );
}

function membersOf(request: WriteRequest, columns: OutputColumn[], areReplaced: boolean): JsonMemberHandle | 0 {
  const { scope, scanner } = request;
  return linkedList<OutputColumn, JsonMemberHandle>(columns, (column, next) =>
    scope.create(JSON_MEMBER, {
      name: scope.keep(withColon(column.name)),
      column: newColumn(scope, column.source),
      jsonKind: jsonKindOf(column),
      slot: scanner.memberSlot?.(column.name, areReplaced ? 'key' : 'member'),
      parent: areReplaced ? parentsOf(request, column.name) : 0,
      next,
    }),
  );
}

/** A name for an added member that neither the object nor another added member has. */
function freeName(wanted: string, object: object, added: Set<string>): string {
  let name = `${wanted}_ref`;
  for (let count = 2; Object.hasOwn(object, name) || added.has(name); count++) name = `${wanted}_ref${count}`;
  return name;
}

export function writeJson(request: WriteRequest, isLines: boolean): Writer {
  const { scope, route, list, columns, input, write } = request;
  const { kernel } = scope;
  const copiesObjects = !!input.json && !(route === ROUTE_MATCH && request.options.columns);
  const written = new Set(columns.map(({ name }) => name));
  const own = input.columns.slice(0, copiesObjects ? ownWidth(input) : 0);
  const omitted = own.map(({ name }) => name).filter((name) => !written.has(name));
  const copied = own.length - omitted.length;
  // Readers of JSON keep only one of two members with the same name.
  const names = distinctNames(columns.slice(copied).map(({ name }) => name));
  const nameSet = new Set(names);
  const added = columns.slice(copied).map((column, at) => ({ ...column, name: names[at] }));
  const replaced = columns.slice(0, copied).filter(({ source }) => source.kind !== 'input');
  // One object that is written several times needs an array.
  const layout = isLines || (input.json?.isBare && !list.hasCopies) ? LINES : ARRAY;
  const [before, between, after] = Object.values(layout).map((text) => scope.keep(encodeText(text)));
  const writer = scope.create(JSON_WRITER, {
    before,
    between,
    after,
    route,
    isLines,
    copiesObjects,
    omitted: omitted.length > 0 ? omittingReader(scope, omitted) : 0,
    replaced: membersOf(request, replaced, true),
    added: membersOf(request, added, false),
    rename: scope.register((nth, object, target) => {
      request.scanner.noteClash?.(names[nth]);
      return kernel.answer(withColon(freeName(names[nth], JSON.parse(decodeText(object)), nameSet)), target);
    }),
  });
  let isEmpty = true;
  return {
    add: () => kernel.call.writeJson(writer) >= FLUSH_BYTES,
    flush() {
      const bytes = kernel.view(kernel.call.takeOutput(route));
      isEmpty &&= bytes.length === 0;
      return bytes.length > 0 ? write(bytes) : undefined;
    },
    append(bytes) {
      // Whether these objects open the array is known only here. Both texts have the same length.
      bytes.set(kernel.view(isEmpty ? before : between));
      kernel.write(JSON_WRITER, writer, { before: between });
      isEmpty = false;
      return write(bytes);
    },
    async end() {
      if (!isLines && (isEmpty || layout === ARRAY)) await write(encodeText(isEmpty ? '[]\n' : '\n]\n'));
    },
  };
}
