/** Makes a function that describes options as text, in which content given in code counts by identity. */
export function newSigner(): (value: unknown) => string {
  const ids = new Map<unknown, number>();
  const idOf = (value: unknown): number => ids.get(value) ?? (ids.set(value, ids.size).get(value) as number);
  return (value) =>
    JSON.stringify(value, (name, member) => {
      const isContent = name === 'data' || (name === 'database' && typeof member !== 'string');
      return isContent && member !== undefined ? idOf(member) : member;
    });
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
