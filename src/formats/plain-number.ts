/** Spells out an exponent: 1.5e-7 becomes 0.00000015. */
export function plainNumber(number: number): string {
  const text = String(number);
  const [, sign, first, rest = '', exponent] = (text.includes('e') && /^(-?)(\d)(?:\.(\d+))?e(.+)$/.exec(text)) || [];
  if (exponent === undefined) return text;
  const power = Number(exponent);
  return sign + (power < 0 ? `0.${'0'.repeat(-power - 1)}${first}${rest}` : `${first}${rest.padEnd(power, '0')}`);
}
