import { expect, test } from 'vitest';
import { generatedTasks, HELD_OUT_SEED } from '../../bench/fuzzy/generate.mjs';
import { createLookup } from '../../src/index.ts';
import { foldCharacters } from '../../src/keys/fold.ts';
import { NAMED_RULES } from '../../src/keys/rules.ts';
import { scoresOf } from './fuzzy-twin.ts';

const OTHERS = ['Gasket', 'Python', '12 Larch Road, Eastwick', 'Tailspin Toys', 'KTR-1200-C'];
const LONG = 'Zentrix Quasar Ultra titanium graphite unlocked refurbished smartphone with leather sleeve';

async function matches(names, inputs, fuzzy = {}) {
  const lookup = await createLookup({
    reference: { data: names.map((found) => ({ found })) },
    on: [{ input: 'name', reference: 'found', match: 'fuzzy' }],
    noMatch: 'ignore',
    fuzzy,
  });
  const { match } = await lookup.enrich(inputs.map((name) => ({ name })));
  await lookup.close();
  return match;
}

const found = async (names, inputs) => (await matches(names, inputs)).map((row) => row.found);

test.each([
  ['Paracetamol 5.0 mg', 'Paracetamol 0.5 mg'],
  ['Paracetamol .5 mg', 'Paracetamol 5 mg'],
  ['Cable 15 mm', 'Cable 1.5 mm'],
  ['Cable 1,500 m', 'Cable 1.5 m'],
  ['Freezer +20 C', 'Freezer -20 C'],
  ['Freezer −20 C', 'Freezer 20 C'],
  ['Pipe 12 inch', 'Pipe 1/2 inch'],
  ['Pipe 1 1/2 inch', 'Pipe 1/2 inch'],
  ['Pipe 1/2 inch', 'Pipe 1 inch'],
  ['Pipe 1/2 inch', 'Pipe 1.2 inch'],
  ['Gala 03.12.2020', 'Gala 12-03-2020'],
  ['Gala 03.12.2020', 'Gala 03/12/2021'],
  ['8/1 Mill Lane', 'Flat 1, 8 Mill Lane'],
  ['8/1a Mill Lane', '8/1 Mill Lane'],
  ['Pipe ¾ inch', 'Pipe ½ inch'],
  ['Board 10 x 10', 'Board 10 x 20'],
  ['Board 12 x 8 x 5', 'Board 8 x 12 x 5'],
  ['Flat 8, 1 Mill Lane', 'Flat 1, 8 Mill Lane'],
  ['Flat 1, 12 Mill Lane', 'Flat 11, 2 Mill Lane'],
  ['12a Mill Lane', '12 Mill Lane'],
  ['شارع النيل ١٢', 'شارع النيل ١٣'],
  ['C++', 'C#'],
  ['C++ developer', 'C developer'],
  ['Blood type A-', 'Blood type A+'],
  ['Galaxy S24+', 'Galaxy S24'],
  ['Galaxy S24', 'Galaxy S24 +'],
  ['FFZ-9005-B', 'FFZ-9005-A'],
  ['FFY-9005-A', 'FFZ-9005-A'],
  ['Vitamin C tablets', 'Vitamin D tablets'],
  ['Thyroxine 50 mcg', 'Thyroxine 50 mg'],
  ['Gift card $50', 'Gift card €50'],
  ['Rain jacket XXL', 'Rain jacket XL'],
  [`${LONG} 256 GB`, `${LONG} 512 GB`],
  [`${LONG} S24+`, `${LONG} S24`],
])('%s is not %s, which stays the best candidate', async (input, key) => {
  const [best] = await matches([...OTHERS, key], [input], { minConfidence: 0 });
  expect(best.found).toBe(key);
  expect(Number(best._Confidence)).toBeLessThanOrEqual(0.333);
});

test.each([
  ['Paracetamol 0,50mg', 'Paracetamol 0.5 mg'],
  ['Paracetamol .5 mg', 'Paracetamol 0.5 mg'],
  ['Paracetamol 5.0 mg', 'Paracetamol 5 mg'],
  ['Cable drum 1.500 m', 'Cable drum 1500 m'],
  ['Cable drum 1 500 m', 'Cable drum 1,500 m'],
  ["Cable drum 1'234.50 m", 'Cable drum 1.234,5 m'],
  ['Freezer +20 C', 'Freezer 20 C'],
  ['Freezer −20 C', 'Freezer -20 C'],
  ['Pipe 1½ inch', 'Pipe 1-1/2 inch'],
  ['Pipe ⅜ inch', 'Pipe 3/8 inch'],
  ['Board 10×20', 'Board 10x20'],
  ['1 Mill Lane, Flat 8', 'Flat 8, 1 Mill Lane'],
  ['12 r. Lafayette', '12 rue Lafayette'],
  ['Hotline 555 0123', 'Hotline 5550123'],
  ['شارع النيل ١٢', 'شارع النيل 12'],
  ['ffz 9005 a', 'FFZ-9005-A'],
  ['Developer, C++', 'C++ developer'],
])('%s is %s', async (input, key) => {
  expect(await found([...OTHERS, key], [input])).toEqual([key]);
});

test.each([
  ['03.12.2020', '03-12-2020'],
  ['Gala 03.12.2020', 'Gala 03-12-2020'],
  ['Gala 2020/12/03', 'Gala 2020 12 03'],
  ['8/1 Mill Lane', 'Flat 8, 1 Mill Lane'],
])('%s and %s have the same numbers, whatever marks part them', async (one, other) => {
  for (const [input, key] of [
    [one, other],
    [other, one],
  ]) {
    const [best] = await matches([...OTHERS, key], [input]);
    expect(best.found).toBe(key);
    expect(Number(best._Confidence)).toBeGreaterThan(0.9);
  }
});

test('a key with more parts of numbers than are read still finds its row', async () => {
  const parts = '1/2/3/4/5/6/7 '.repeat(40);
  expect(await found([...OTHERS, `Gala ${parts}`], [`Galla ${parts}`])).toEqual([`Gala ${parts}`]);
});

test('zeros before a number are no conflict, so enough other words make a match', async () => {
  expect(await found([...OTHERS, `${LONG} 7`], [`${LONG} 007`])).toEqual([`${LONG} 7`]);
});

test('an address is never matched with its numbers in another order', async () => {
  const keys = [...OTHERS, 'Flat 1, 8 Mill Lane, Oxley', 'Apartment 8, 1 Mill Lane, Oxley'];
  expect([null, keys.at(-1)]).toContain((await found(keys, ['Flat 8, 1 Mill Lane, Oxley']))[0]);
});

test.each([4, 400])('a legal form that is spelt out does not outweigh the name, among %i firms', async (count) => {
  const form = 'spółka z ograniczoną odpowiedzialnością';
  const nameOf = (at) => `Bor${[...`${at}`].map((digit) => 'bdfgklmnpr'[digit]).join('u')}ex`;
  const firms = Array.from({ length: count }, (_, at) => `${nameOf(at)} ${at % 2 ? 'S.A.' : 'sp. z o.o.'}`);
  const keys = [...firms, `Bursztyn ${form}`, 'Tannhof sp. z o.o.'];
  const [known, absent] = await matches(keys, [`Tannhof ${form}`, `Wiklina ${form}`], { minConfidence: 0 });
  expect(known.found).toBe('Tannhof sp. z o.o.');
  expect(Number(absent._Confidence)).toBeLessThanOrEqual(0.333);
});

test('a firm that shares only its town, trade and legal form is a miss', async () => {
  const keys = ['北京青松科技有限公司', '上海蓝海贸易有限公司', '杭州白云网络科技有限公司', '成都锦绣食品有限公司'];
  const inputs = ['上海东方贸易有限公司', '杭州黑石网络科技有限公司', '杭州白云网络'];
  expect(await found(keys, inputs)).toEqual([null, null, keys[2]]);
});

test('of several keys, one may be wholly another', async () => {
  const lookup = await createLookup({
    reference: {
      data: 'given,family,street,id\nMitchell,Maxon,Edkins Crescent North Ryde,1\nAda,Byron,Pinkerton Road,2\n',
    },
    on: ['given', 'family', 'street'].map((input) => ({ input, match: 'fuzzy' })),
    add: ['id'],
  });
  expect(await lookup.get({ given: 'Mitchell', family: 'Webber', street: 'Edkins Crescent North Ryde' })).toMatchObject(
    { id: '1' },
  );
  await lookup.close();
});

test('among two people, another name at the same address is a candidate but no match', async () => {
  const lookup = await createLookup({
    reference: { data: 'given,family,street,id\nMitchell,Maxon,Edkins Crescent,1\nAda,Byron,Pinkerton Road,2\n' },
    on: ['given', 'family', 'street'].map((input) => ({ input, match: 'fuzzy' })),
    add: ['id'],
    fuzzy: { minConfidence: 0 },
  });
  for (const names of [
    { given: 'Mitchell', family: 'Webber' },
    { given: 'Sonia', family: 'Maxon' },
  ]) {
    const best = await lookup.get({ ...names, street: 'Edkins Crescent' });
    expect(best.id).toBe('1');
    expect(Number(best._Confidence)).toBeLessThan(0.5);
  }
  await lookup.close();
});

test.each(Object.entries(generatedTasks(HELD_OUT_SEED)))(
  'scores generated %s as the fit saw them',
  async (_, tasks) => {
    const folded = (rows) => [...new Set(rows.map(({ name }) => foldCharacters(name, NAMED_RULES.get('loose'))))];
    let compared = 0;
    for (const task of tasks.filter(({ reference }) => reference.length <= 16)) {
      const keys = folded(task.reference);
      const inputs = folded(task.input).filter((input) => !keys.includes(input));
      for (const row of await matches(keys, inputs, { minConfidence: 0 })) {
        if (row.found === null) continue;
        const [similarity, confidence] = scoresOf(row.name, keys).get(row.found);
        expect(Math.abs(row._Similarity - similarity), `${row.name} ${row.found}`).toBeLessThan(0.0015);
        expect(Math.abs(row._Confidence - confidence), `${row.name} ${row.found}`).toBeLessThan(0.0015);
        compared++;
      }
    }
    expect(compared).toBeGreaterThan(300);
  },
);
