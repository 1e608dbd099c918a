// The command knows its own arguments, so it can hide passwords that a message alone would not give away.
import { HIDDEN, isAddress, redactAddress, redactMessage, splitSecrets } from '../base/secrets.ts';

/** Each argument, and the value in one such as --flag=value or NAME=VALUE. */
function givenValues(): string[] {
  return process.argv.flatMap((argument) => [argument, argument.slice(argument.indexOf('=') + 1)]);
}

/** Flags that take lists or pairs cut their value at commas and equals signs, even inside a password. */
function isCutFromPassword(piece: string): boolean {
  const cut = givenValues().filter((value) => isAddress(value) && /[,=]/.test(splitSecrets(value).secrets.join('')));
  return cut.some((address) => address.includes(piece) && !redactAddress(address).includes(piece));
}

/** For a message, or for a field of an error. */
export function withoutPasswords(text: string): string {
  if (isCutFromPassword(text)) return HIDDEN;
  const hidePiece = (quoted: string, piece: string): string => (isCutFromPassword(piece) ? `"${HIDDEN}"` : quoted);
  return redactMessage(text, givenValues()).replace(/"([^"]*)"/g, hidePiece);
}
