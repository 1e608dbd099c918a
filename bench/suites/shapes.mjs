import { padded, sentence, spelled } from '../data/cells.mjs';
import { orders } from '../data/orders.mjs';
import { below } from '../data/random.mjs';
import { race } from '../harness/race.mjs';
import { whole } from '../harness/table.mjs';

const WIDE = Array.from({ length: 54 }, (_, column) => `measure_${column}`);
const cyrillic = (id) => spelled(id, 'бвгджзклмн');

const shapes = {
  'quoted-crlf': { dialect: { quoted: true, newline: '\r\n' } },
  '60-columns': { rows: 300_000, moreColumns: WIDE, moreCells: (random) => WIDE.map(() => below(10_000, random)) },
  'long-text': {
    rows: 200_000,
    moreColumns: ['note'],
    moreCells: (random) => [`"${sentence(40, random)}, ""urgent""\n${sentence(below(100, random), random)}"`],
  },
  'stray-quotes': { moreColumns: ['item'], moreCells: (random) => [`${1 + below(12, random)}" pipe`] },
  'integer-keys': { key: (id) => [id], lookup: { type: 'integer' } },
  'long-keys': { key: (id) => [`urn:example:sales:europe:wholesale:accounts:customer:${padded(id)}`] },
  'composite-keys': {
    on: ['region', 'branch', 'customer'],
    key: (id) => [`R${id % 10}`, `B${Math.floor(id / 10) % 100}`, `C${padded(Math.floor(id / 1000), 5)}`],
  },
  'non-latin-ci': {
    key: (id) => [cyrillic(id)],
    inputKey: (id, random) => [random() < 0.5 ? cyrillic(id) : cyrillic(id).toUpperCase()],
    lookup: { compare: 'ci' },
  },
  'nearly-all-misses': { matching: 0.01 },
};

export default async function everyShape(settings) {
  const contenders = [{ name: 'rowmatch' }, { name: 'duckdb-native', atLeast: 1.5 }];
  const races = [];
  for (const [name, shape] of Object.entries(shapes)) {
    const workload = orders({ name, rows: 1_000_000, referenceRows: 100_000, ...shape });
    const title = `${name}: ${whole(workload.rows)} rows against ${whole(workload.referenceRows)}`;
    races.push(await race({ title, workload, contenders }, settings));
  }
  return races;
}
