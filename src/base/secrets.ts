// The one place that knows where an address keeps its secrets. Every error, every quoted value and all that the command
// writes to standard error passes through here, so a new message cannot forget to hide a password.

export const HIDDEN = '***';
const SECRET_NAME = 'password|passwd|pwd|passphrase|secret|token|api[_-]?key|account[_-]?key|signature';
/** What is hidden already stays as it is, with the punctuation that a message puts after it. */
const NOT_HIDDEN = String.raw`(?!\s*\*\*\*)`;
/** Longer than any password or token. It bounds the time that a search takes in a long text. */
export const LONGEST_SECRET = 4096;

// Each pattern captures the text before a secret, and the secret.
const IN_QUERY = new RegExp(
  String.raw`([?&](?:[\w-]{0,40}(?:${SECRET_NAME})|sig|key|pass)=)${NOT_HIDDEN}([^&]+)`,
  'gi',
);
/** Up to the last @, since people leave the ones in a password unescaped. */
const AFTER_USER = new RegExp(`(://[^:/[]*:)(.{1,${LONGEST_SECRET}})(?=@)`, 'gs');
/** On the web, a user who has no password is a token. */
const AS_USER = /(https?:\/\/)([^:/?#@]+)(?=:?@)/gi;
/** Such as `ann:secret@db/sales`. One letter before the colon is a drive. */
const WITHOUT_SCHEME = /^([\w.%-]{2,}:)([^/\\].*)(?=@[\w[])/gs;
const IN_OPTION = new RegExp(
  String.raw`((?:${SECRET_NAME})\s*=\s*)${NOT_HIDDEN}(\{(?:[^}]|\}\})*\}|"[^"]*"|'[^']*'|[^;]+)`,
  'gi',
);

const URL_START = /^\s*[a-z][\w+.:-]+:\/\//i;
const PREFIX = /^(?:odbc|jdbc|env):/i;
const CONNECTION_STRING = /^\w+(?: \w+)?\s*=(?:.*[;\s])?(?:password|pwd)\s*=|^(?:password|pwd)\s*=.*;/is;
const MAY_HOLD_SECRET = /:\/\/|\b(?:odbc|jdbc):|(?:password|passwd|pwd)=/i;

/** A URL, or the address of a database in any of its spellings. It is never a path. */
export function isAddress(text: string): boolean {
  return [URL_START, PREFIX, CONNECTION_STRING, WITHOUT_SCHEME].some((pattern) => text.search(pattern) >= 0);
}

function patternsFor(address: string): RegExp[] {
  if (!address.includes('://')) return [IN_OPTION, WITHOUT_SCHEME];
  // A URL may have a connection string's options too, as in JDBC.
  const hasOptions = address.includes(';') || !URL_START.test(address);
  return [IN_QUERY, AFTER_USER, AS_USER, ...(hasOptions ? [IN_OPTION] : [])];
}

export function splitSecrets(address: string): { redacted: string; secrets: string[] } {
  const secrets: string[] = [];
  function hide(_: string, before: string, secret: string): string {
    secrets.push(secret);
    return before + HIDDEN;
  }
  return { redacted: patternsFor(address).reduce((text, pattern) => text.replace(pattern, hide), address), secrets };
}

/** An address that is safe to show, with `***` for its passwords. */
export const redactAddress = (address: string): string => splitSecrets(address).redacted;

/** The same for a value of any kind, which stays as it is unless it looks like an address. */
export function redactValue(value: string): string {
  return MAY_HOLD_SECRET.test(value) || CONNECTION_STRING.test(value) ? redactAddress(value) : value;
}

/**
 * A message that is safe to show. An address is taken to end at a space, since nothing else tells it from the words
 * that follow. So a caller passes as `given` the whole values that the message may repeat.
 */
export function redactMessage(message: string, given: string[] = []): string {
  let text = message;
  for (const value of given) if (isAddress(value)) text = text.split(value).join(redactAddress(value));
  return MAY_HOLD_SECRET.test(text) ? text.replace(/\S+/g, redactValue) : text;
}

export const isSecretName = (name: string): boolean => new RegExp(`(?:${SECRET_NAME})$`, 'i').test(name);

/** A URL without its credentials and its query. Where no port follows the colon, a password does, whatever it holds. */
export function nameOfUrl(url: string): string {
  return url
    .replace(/^([^/]*\/\/)[^:/[]*:(?!\d+(?:[/?#]|$)).*@/s, '$1')
    .replace(/[?#].*/s, '')
    .replace(/\/\/[^/]*@/, '//');
}
