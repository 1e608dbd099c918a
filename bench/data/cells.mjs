import { below, pick } from './random.mjs';

const FIRST_NAMES = ['Ada', 'Bruno', 'Chen', 'Dalia', 'Emeka', 'Freya', 'Gustavo', 'Hana', 'Ivan', 'Jasmine'];
const LAST_NAMES = ['Okafor', 'Lindqvist', 'Tanaka', 'Moreau', 'Silva', 'Novak', 'Haddad', 'Brown', 'Kowalski'];
const CITIES = ['Lisbon', 'Nairobi', 'Osaka', 'Toronto', 'Buenos Aires', 'Oslo', 'Melbourne', 'Chennai', 'Leeds'];
const WORDS = ['parcel', 'left', 'at', 'the', 'front', 'desk', 'customer', 'asked', 'for', 'a', 'later', 'delivery'];

/** Five years of days, in ISO 8601. */
export const DAYS = Array.from({ length: 5 * 365 }, (_, day) =>
  new Date(Date.UTC(2020, 0, 1 + day)).toISOString().slice(0, 10),
);

export const padded = (id, digits = 8) => String(id).padStart(digits, '0');
export const person = (random) => `${pick(FIRST_NAMES, random)} ${pick(LAST_NAMES, random)}`;
export const city = (random) => pick(CITIES, random);
export const amount = (random) => `${below(10_000, random)}.${padded(below(100, random), 2)}`;
export const sentence = (words, random) => Array.from({ length: words }, () => pick(WORDS, random)).join(' ');

/** Spells a number with ten letters in the place of digits. */
export const spelled = (id, letters) => padded(id).replace(/\d/g, (digit) => letters[digit]);
