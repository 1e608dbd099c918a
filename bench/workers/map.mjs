// As it would be written by hand for this data, which has no quotes.
const NO_MATCH = { name: '', city: '' };
let customers;

async function load(bucket) {
  const rows = await (await bucket.get('reference')).json();
  return new Map(rows.map(([customer, name, city]) => [customer, { name, city }]));
}

export default {
  async fetch(request, env) {
    customers ??= await load(env.REFERENCES);
    if (request.method === 'GET') {
      const found = customers.get(new URL(request.url).searchParams.get('customer'));
      return found ? Response.json(found) : new Response(null, { status: 404 });
    }
    const [header, ...rows] = (await request.text()).trimEnd().split('\n');
    const key = header.split(',').indexOf('customer');
    let text = `${header},name,city\n`;
    for (const row of rows) {
      const { name, city } = customers.get(row.split(',')[key]) ?? NO_MATCH;
      text += `${row},${name},${city}\n`;
    }
    return new Response(text, { headers: { 'content-type': 'text/csv' } });
  },
};
