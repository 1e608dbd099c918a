// Messages that name options. Each is built with the options beside its words, so that the command line, the page and
// the worker can word it for their users without parsing it, and nothing that a user wrote can pass for an option:
//
//   advice`The key ${quote(key)} is repeated. Choose with ${option('duplicates', 'last')}.`

/** An option to change. */
export interface Cure {
  /** As a job spells it, such as `noMatch` or `output.error`. */
  option: string;
  /** A value to try. */
  value?: unknown;
  /** The value that is at fault, where the message names that instead. */
  current?: unknown;
  /** Where the message names it: the start and the end. Cures that share these work only together. */
  at: [number, number];
}

export type Setting = Omit<Cure, 'at'>;

export interface Advice {
  message: string;
  cures: Cure[];
}

export type Wording = string | Advice;

export function toAdvice(wording: Wording): Advice {
  return typeof wording === 'string' ? { message: wording, cures: [] } : wording;
}

function concat(parts: Wording[]): Advice {
  let message = '';
  const cures: Cure[] = [];
  for (const part of parts.map(toAdvice)) {
    const { length } = message;
    for (const cure of part.cures) cures.push({ ...cure, at: [length + cure.at[0], length + cure.at[1]] });
    message += part.message;
  }
  return { message, cures };
}

/**
 * Only an Advice among the values brings options with it. A string is text, whatever it holds. A line break in the
 * template itself is one space, so a long message can be wrapped.
 */
export function advice(texts: TemplateStringsArray, ...values: (Wording | number | undefined)[]): Advice {
  const parts = values.map((value) => (typeof value === 'object' && value?.cures ? value : String(value)));
  return concat(texts.flatMap((text, at) => [text.replace(/\n */g, ' '), parts[at] ?? '']));
}

/** Words that stand for some options. */
export function naming(message: string, ...settings: Setting[]): Advice {
  return { message, cures: settings.map((setting) => ({ ...setting, at: [0, message.length] })) };
}

/** An option to look at, or with a value, one to try. */
export function option(name: string, value?: unknown): Advice {
  if (value === undefined) return naming(`\`${name}\``, { option: name });
  return naming(`\`${name}: ${JSON.stringify(value)}\``, { option: name, value });
}

/** An option with the value that is at fault. */
export function faultyOption(name: string, current: unknown): Advice {
  return naming(option(name, current).message, { option: name, current });
}

/** The advice to hand over the plugin of an entry point. */
export function passPlugin(name: string): Advice {
  return naming(`pass use: [${name}()]`, { option: 'use', value: name });
}

/** A message in order: its plain text, and the words that stand for options. */
export function partsOf({ message, cures = [] }: { message: string; cures?: Cure[] }): Advice[] {
  const parts: Advice[] = [];
  let done = 0;
  for (const { at } of cures) {
    if (at[0] < done) continue;
    const together = cures.filter((cure) => cure.at[0] === at[0]);
    parts.push(naming(message.slice(done, at[0])), naming(message.slice(...at), ...together));
    done = at[1];
  }
  return [...parts, naming(message.slice(done))];
}

/** Names the options in other words, wherever `wordsFor` has some. */
export function reword(given: Parameters<typeof partsOf>[0], wordsFor: (part: Advice) => string | undefined): Advice {
  const reworded = (part: Advice): Advice => naming(wordsFor(part) ?? part.message, ...part.cures);
  return concat(partsOf(given).map((part) => (part.cures.length > 0 ? reworded(part) : part)));
}
