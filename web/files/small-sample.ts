const ORDERS = `order,login,item,amount
1001,ana7,Desk lamp,34.90
1002,Ruth0,Notebook,4.50
1003,jose2,Fountain pen,58.00
1004,kofi1 ,Stapler,12.25
1005,zoë5,Monitor arm,89.00
1006,RUTH0,Ink,7.80
1007,mei4\u00a0,Keyboard,72.00
1008,0042,Paper,6.10
1009,ana7,Envelopes,3.10
1010,Ruth0,Folder,2.40
1011,guest,Pencil,0.90
1012,Björn3,Chair,240.00
`;

const CUSTOMERS = `login,name,city
ana7,Ana Costa,Porto
ruth0,Ruth Evans,Leeds
josé2,José García,Bogotá
kofi1,Kofi Mensah,Accra
zoë5,Zoë Dubois,Lyon
zoe5,Zoe Abbott,Toronto
mei4,Mei Ito,Osaka
björn3,Björn Berg,Malmö
42,Front desk,Zürich
`;

/** Keys that differ in case, accents and padding, and two customers whom a loose rule would merge. */
export function smallSample(): { input: File; reference: File } {
  return { input: new File([ORDERS], 'orders.csv'), reference: new File([CUSTOMERS], 'customers.csv') };
}
