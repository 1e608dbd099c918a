// Finds the members that an output leaves out of an object. Every member's name is looked up, so one that is repeated,
// spelt otherwise or nested is found too. The object was checked when it was read.
import { byteAt, CLOSE_BRACE, COMMA, OPEN_BRACE, QUOTE } from '../../ascii';
import { Buffer } from '../../memory/buffer';
import { firstGuessOf, JsonReader, limitNames, Member, Names } from './read';
import { Json, skipValue } from './syntax';

/** Bytes to leave out: a member, with the comma that would be one too many. */
@unmanaged
export class Cut {
  start: u32;
  end: u32;
}

/** The cuts of the object in hand, in their order. */
export const cuts = changetype<Buffer>(memory.data(offsetof<Buffer>(), 16));

/** Gives the end of the object. */
function cutObject(reader: JsonReader, brace: usize, parent: u32, firstGuess: usize): usize {
  let guess = firstGuess;
  let hasKept = false;
  let from = brace + 1;
  let at = Json.skipSpace(from);
  while (byteAt(at) !== CLOSE_BRACE) {
    const name = Names.find(reader, parent, at, guess);
    const member = changetype<Member>(name.valuesStart);
    const value = Json.skipSpace(Json.skipSpace(at + Names.lengthOf(name)) + 1);
    let end: usize;
    if (byteAt(value) === QUOTE) end = Json.skipString(value);
    else if (member.child && !member.isSurplus && byteAt(value) === OPEN_BRACE) {
      end = cutObject(reader, value, member.child, name.valuesStart + offsetof<Member>('firstInside'));
    } else end = Json.skipPlainNumber(value) || skipValue(value);
    at = Json.skipSpace(end);
    const isLast = byteAt(at) !== COMMA;
    if (!isLast) at = Json.skipSpace(at + 1);
    hasKept = hasKept || !member.isSurplus;
    // A member goes with the comma before it, or with the one after it if none is kept before it.
    const to = hasKept || isLast ? end : at;
    if (member.isSurplus) {
      cuts.appendWord(<u32>from);
      cuts.appendWord(<u32>to);
    }
    from = to;
    guess = name.valuesStart + offsetof<Member>('next');
  }
  return at + 1;
}

/** The members that `reader` describes as surplus are the ones to leave out. */
export function findCuts(reader: JsonReader, brace: usize): void {
  limitNames(reader);
  cutObject(reader, brace, 0, firstGuessOf(reader));
}
