// A driver's messages may quote a password apart from its address, where nothing else would recognise it.
import { bareError, messageOf } from '../../base/errors.ts';
import { HIDDEN, splitSecrets } from '../../base/secrets.ts';

/** Hiding shorter pieces of a secret would garble every message. */
const SHORTEST_PART = 4;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A driver may quote a secret decoded or without its braces, or take a part of it for a host or a database. */
function spellingsOf(secret: string): string[] {
  const parts = secret.split(/[@/?#:]/).filter((part) => part.length >= SHORTEST_PART);
  return [secret, decoded(secret), secret.replace(/^[{"'](.+).$/s, '$1'), ...parts];
}

/** A driver's error may hold the address anywhere, so only its message and its code are carried over. */
export function redactError(error: unknown, address: string, message = messageOf(error)): Error {
  const spellings = splitSecrets(address).secrets.flatMap(spellingsOf);
  const safe = spellings.reduce((text, secret) => text.replaceAll(secret, HIDDEN), message);
  return bareError(error, safe);
}
