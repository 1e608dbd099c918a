// Seeded tasks of products, addresses and companies. They are model-labelled: a model wrote the rules below, which say
// what is another way to write a thing and what is another thing.
//
// A thing is a record of parts, and a part is a list of its spellings. Things come in families, whose members differ
// in one part, so that a wrong row is often very like the right one.
import { below, pick, seededRandom } from '../data/random.mjs';
import { LANGUAGES } from './vocabulary.mjs';

export const FITTING_SEED = 1;
/** Nothing is fitted to this one. */
export const HELD_OUT_SEED = 2;

/** Rarity means little in a small reference, so there are many of those: [things, tasks, inputs for each]. */
const SIZES = [
  [8, 12, 6],
  [40, 4, 24],
  [150, 2, 48],
  [600, 1, 96],
];
const SHARE_IN_REFERENCE = 0.85;
/** How often a part is spelt in any of its ways. In a tidy reference a long spelling is as rare as a name. */
const REFERENCE_FREEDOMS = [0.02, 0.1, 0.4];
const INPUT_FREEDOM = 0.8;
const TYPING_ERRORS = 0.3;
const LETTERS = [...'ABCDEFGHKLMNPRSTVX'];
const UNITS = ['mg', 'g', 'kg', 'ml', 'l', 'mm', 'cm', 'm', 'V', 'W', 'GB'];

const times = (length, make) => Array.from({ length }, make);

/** What one task draws from one language. */
function drawsOf(language, random) {
  const chance = (share) => random() < share;
  const number = (most) => 1 + below(most, random);
  const entry = (list) => pick(language[list].split(','), random).split('|');
  const syllable = () => language.sounds.slice(0, 2).map((sounds) => pick(sounds.split(' '), random));
  function name() {
    if (language.characters) return times(chance(0.8) ? 2 : 3, () => pick([...language.characters], random)).join('');
    return [...times(number(2), syllable).flat(), pick(language.sounds[2].split(' '), random)].join('');
  }
  const filled = (list, text) => entry(list).map((spelling) => spelling.replace('%', text));
  const one = (choices) => pick(choices, random);
  return { language, chance, number, entry, name, filled, one, gap: language.characters ? '' : ' ' };
}

function amount({ number, one }, unit) {
  const [whole, tenths] = [number(10) - 1, number(9)];
  const values = one([
    [`${whole}.${tenths}`, `${whole},${tenths}`, `${whole}.${tenths}0`],
    [`${tenths * 5}`, `${tenths * 5}`, `${tenths * 5}.0`],
    [`${tenths * 50}`],
    [`${tenths}000`, `${tenths},000`, `${tenths}.000`],
    [one(['1/2', '1/4', '3/4', '3/8', '1 1/2'])],
    [`${one(['-', ''])}${tenths * 10}`],
  ]);
  return values.flatMap((value) => [`${value} ${unit}`, `${value}${unit}`]);
}

function modelCode({ number, one }, series) {
  const parts = [series, number(4) * 100, one(['', 'A', 'B', 'X'])].filter(Boolean);
  const sign = one(['', '', '', '+']);
  return ['-', '', ' '].map((gap) => parts.join(gap) + sign);
}

const dimensions = (sides) => [sides.join(' x '), sides.join('x')];

/** Each kind gives, for a new family, how to draw each part, the parts in which members differ, and how to write one. */
const KINDS = {
  products(draws) {
    const { chance, number, entry, name, one, gap } = draws;
    const [unit, series] = [one(UNITS), times(number(3), () => one(LETTERS)).join('')];
    const sides = [number(9) * 10, number(30)];
    const measures = {
      amount: () => amount(draws, unit),
      code: () => modelCode(draws, series),
      size: () => dimensions(chance(0.7) ? one([sides, sides.toReversed()]) : [sides[0], number(30)]),
    };
    const used = [...new Set(times(number(2), () => one(Object.keys(measures))))];
    const parts = { brand: () => [name()], good: () => entry('goods'), trait: () => entry('traits') };
    for (const part of used) parts[part] = measures[part];
    function write(thing, isInput) {
      const [brand, good] = [thing.brand, thing.good];
      const rest = [...used.map((part) => thing[part]), isInput && chance(0.25) ? '' : thing.trait];
      const head = isInput && chance(0.2) ? [good, brand] : [brand, good];
      return [head.join(gap), ...(isInput && chance(0.2) ? rest.reverse() : rest)].join(' ');
    }
    return { parts, varying: [...used, ...used, 'brand'], write };
  },

  addresses({ language, chance, number, entry, name, filled, one, gap }) {
    const [order, flat] = [one(language.address).split(' '), entry('flats')];
    const most = one([4, 9, 120]);
    const parts = {
      street: () => filled('streets', name()),
      house: () => [`${number(most)}${chance(0.1) ? one(['a', 'b']) : ''}${gap ? '' : '号'}`],
      town: () => entry('towns'),
      flat() {
        const door = number(Math.min(most, 20));
        return flat.map((spelling) => spelling.replace('%', door));
      },
      postcode: () => [`${9999 + number(90_000)}`],
    };
    function write(thing, isInput) {
      const kept = order.filter((part) => !(isInput && ['town', 'postcode'].includes(part) && chance(0.2)));
      const turned = isInput && kept.includes('town') && chance(0.15);
      const written = turned ? ['town', ...kept.filter((part) => part !== 'town')] : kept;
      return written.map((part) => thing[part]).join(gap ? one([' ', ', ']) : '');
    }
    return { parts, varying: ['house', 'street', order.includes('flat') ? 'flat' : 'house'], write };
  },

  companies({ chance, entry, name, gap }) {
    const [hasTrade, hasTown] = [!gap || chance(0.6), chance(gap ? 0.2 : 0.7)];
    const parts = {
      brand: () => [gap && chance(0.2) ? `${name()} ${name()}` : name()],
      trade: () => (hasTrade ? entry('trades') : ['']),
      town: () => (hasTown ? entry('towns') : ['']),
      form: () => entry('forms'),
    };
    function write({ brand, trade, town, form }, isInput) {
      const place = isInput && chance(0.2) ? '' : town;
      const text = (gap ? [brand, trade, place] : [place, brand, trade]).filter(Boolean).join(gap);
      return isInput && chance(0.2) ? text : form.replace('%', text);
    }
    return { parts, varying: ['brand'], write };
  },
};

/** Adds a new family to `things`, which are kept by the parts that tell them apart. */
function addFamily(things, kind, draws) {
  const { parts, varying, write } = KINDS[kind](draws);
  const first = Object.fromEntries(Object.entries(parts).map(([part, draw]) => [part, draw()]));
  for (let left = draws.one([1, 1, 2, 4]); left > 0; left--) {
    const part = draws.one(varying);
    const thing = { ...first, [part]: parts[part]() };
    const identity = [...new Set(varying)].map((each) => thing[each][0]).join();
    if (!things.has(identity)) things.set(identity, { thing, write });
  }
}

function spelt({ thing, write }, { chance, one }, freedom, isInput) {
  const spelling = (spellings) => (chance(freedom) ? one(spellings) : spellings[0]);
  const parts = Object.entries(thing).map(([part, spellings]) => [part, spelling(spellings)]);
  return write(Object.fromEntries(parts), isInput).replace(/ +/g, ' ').trim();
}

/** Drops, doubles or turns letters in one longer word. */
function mistyped(text, { number, one }) {
  const word = one([...text.matchAll(/[\p{sc=Latin}\p{sc=Cyrillic}]{5,}/gu)]);
  if (!word) return text;
  const at = word.index + number(word[0].length - 2);
  const [first, second] = text.slice(at, at + 2);
  return text.slice(0, at) + one([second, first + first + second, second + first]) + text.slice(at + 2);
}

function taskOf(kind, draws, size, inputs) {
  const things = new Map();
  while (things.size < size) addFamily(things, kind, draws);
  const all = [...things.values()].map((each, at) => ({
    ...each,
    id: draws.chance(SHARE_IN_REFERENCE) ? `${at}` : '',
  }));
  const freedom = draws.one(REFERENCE_FREEDOMS);
  const reference = all
    .filter(({ id }) => id)
    .map((each) => ({ id: each.id, name: spelt(each, draws, freedom, false) }));
  const input = times(inputs, () => {
    const each = draws.one(all);
    const name = spelt(each, draws, INPUT_FREEDOM, true);
    return { name: draws.chance(TYPING_ERRORS) ? mistyped(name, draws) : name, truth: each.id };
  });
  return { reference, input };
}

/** By kind, its tasks. A reference row has `id` and `name`; an input has `name` and `truth`, the right id or ''. */
export function generatedTasks(seed) {
  const random = seededRandom(seed);
  const tasksOf = (kind, language) =>
    SIZES.flatMap(([size, tasks, inputs]) => times(tasks, () => taskOf(kind, drawsOf(language, random), size, inputs)));
  return Object.fromEntries(
    Object.keys(KINDS).map((kind) => [kind, Object.values(LANGUAGES).flatMap((language) => tasksOf(kind, language))]),
  );
}
