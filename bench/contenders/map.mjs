import { timedOnObjects } from './objects/timed.mjs';

/** Written for these very columns, as one would by hand. Naming each member is several times as fast as a spread. */
export const run = timedOnObjects((orders, customers) => {
  const byKey = new Map();
  for (const customer of customers) byKey.set(customer.customer, customer);
  return orders.map(({ order_id, customer, ordered, quantity, amount, status }) => {
    const found = byKey.get(customer);
    return {
      order_id,
      customer,
      ordered,
      quantity,
      amount,
      status,
      name: found?.name ?? null,
      city: found?.city ?? null,
    };
  });
});
