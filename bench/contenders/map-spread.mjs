import { timedOnObjects } from './objects/timed.mjs';

/** The usual way to write it by hand, which passes on whatever members a row has. */
export const run = timedOnObjects((orders, customers) => {
  const byKey = new Map();
  for (const customer of customers) byKey.set(customer.customer, customer);
  return orders.map((order) => {
    const found = byKey.get(order.customer);
    return { ...order, name: found?.name ?? null, city: found?.city ?? null };
  });
});
