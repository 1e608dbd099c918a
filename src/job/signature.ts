/** Makes a function that describes options as text, in which content given in code counts by identity. */
export function newSigner(): (value: unknown) => string {
  const ids = new Map<unknown, number>();
  const idOf = (value: unknown): number => ids.get(value) ?? (ids.set(value, ids.size).get(value) as number);
  // Not a JSON replacer, which would first turn a Buffer into an array of numbers.
  function outline(value: unknown, name = ''): unknown {
    if (name === 'data' || name === 'database') return idOf(value);
    if (typeof value !== 'object' || value === null) return value;
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    return members.map(([key, member]) => [key, outline(member, key)]);
  }
  return (value) => JSON.stringify(outline(value));
}

export function groupBySignature<T>(items: T[], describe: (item: T) => unknown): T[][] {
  const sign = newSigner();
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const signature = sign(describe(item));
    groups.set(signature, [...(groups.get(signature) ?? []), item]);
  }
  return [...groups.values()];
}
