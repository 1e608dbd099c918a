// GET: the added columns of one key, as an object; or as an array, where the job gives each match.
import { getEach } from '../../api/enrich.ts';
import { quoteAll } from '../../base/wording.ts';
import type { Row } from '../../formats/objects/read-objects.ts';
import { indexesOf } from '../../job/find-column.ts';
import { encodeText } from '../../kernel/cells.ts';
import type { Settings } from './options.ts';
import { Problem } from './problem.ts';
import { respond, responseBody } from './response-body.ts';
import type { Served, WithLease } from './versions.ts';
import { codesOfReferences, withWarnings } from './warnings.ts';

const JSON_TYPE = 'application/json';

const noMatch = (): Problem => new Problem(404, 'No row of the reference matches this key.', { code: 'no_match' });

/** Parsing the whole URL would cost as much as the lookup. */
function queryOf(url: string): URLSearchParams {
  const fragment = url.indexOf('#');
  const rest = fragment < 0 ? url : url.slice(0, fragment);
  const start = rest.indexOf('?');
  return new URLSearchParams(start < 0 ? '' : rest.slice(start));
}

function keyOf(url: string, { keyNames, emptyKey }: Served): Row {
  const query = queryOf(url);
  const key = { ...emptyKey };
  for (const name of keyNames) {
    const values = query.getAll(name);
    if (values.length !== 1) throw new Problem(400, `The query must give one value for each of ${quoteAll(keyNames)}.`);
    key[name] = values[0];
  }
  return key;
}

/** What a POST leaves out or renames, a GET does too. The input's own columns are no part of its answer. */
function chosenOf(added: Row, { output }: Settings): Row {
  if (!output?.columns && !output?.omit) return added;
  const names = Object.keys(added);
  const find = (column: string): string[] => indexesOf(column, names).map((at) => names[at]);
  const omitted = output.omit?.flatMap(find) ?? [];
  const chosen = output.columns ?? names.filter((name) => !omitted.includes(name));
  return Object.fromEntries(
    chosen.flatMap((entry) => {
      const { column, as } = typeof entry === 'string' ? { column: entry, as: undefined } : entry;
      return find(column).map((name) => [as ?? name, added[name]]);
    }),
  );
}

function objectResponse(added: Row | undefined, settings: Settings): Response {
  if (!added) throw noMatch();
  return respond(JSON.stringify(chosenOf(added, settings)), JSON_TYPE);
}

/** With every reference in memory there is nothing to wait for, so this needs no lease, signal or promise. */
export function answerAtOnce({ url }: Request, served: Served | undefined, settings: Settings): Response | undefined {
  if (!served?.getAtOnce) return undefined;
  return withWarnings(objectResponse(served.getAtOnce(keyOf(url, served)), settings), served.warningCodes);
}

async function writeMatches(
  request: Request,
  served: Served,
  settings: Settings,
  stream: WritableStream<Uint8Array>,
): Promise<void> {
  const key = keyOf(request.url, served);
  const writer = stream.getWriter();
  writer.closed.catch(() => {});
  let isEmpty = true;
  function write(rows: Row[]): Promise<void> {
    const chosen = rows.map((row) => chosenOf(row, settings));
    const text = `${isEmpty ? '[' : ','}${JSON.stringify(chosen).slice(1, -1)}`;
    isEmpty = false;
    return writer.write(encodeText(text));
  }
  await getEach(served.engine, key, write, { ...served.policy, signal: request.signal });
  if (isEmpty) throw noMatch();
  await writer.write(encodeText(']'));
}

export async function answerGet(request: Request, withLease: WithLease, settings: Settings): Promise<Response> {
  async function answer(served: Served): Promise<Response> {
    if (!served.givesEachMatch) {
      return objectResponse(await served.lookup.get(keyOf(request.url, served), { signal: request.signal }), settings);
    }
    // A long array outlasts this lease, so it takes another.
    const write = (stream: WritableStream<Uint8Array>): Promise<void> =>
      withLease((own) => writeMatches(request, own, settings, stream));
    return respond(await responseBody(settings.stallSeconds, write), JSON_TYPE);
  }
  return withLease(async (served) => withWarnings(await answer(served), codesOfReferences(served.engine)));
}
