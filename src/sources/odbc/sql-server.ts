import { type Collation, type Dialect, ORDINAL, type SqlColumn } from '../sql/database.ts';
import { sql } from '../sql/fragment.ts';
import { hoistingWith, LONGEST_KEY, type Server, standardColumn, valuesList } from './server.ts';

/** A request takes 2,100 parameters, and a VALUES list is sure to take 1,000 rows. */
const MAX_PARAMETERS = 1000;
const OWN_TYPES: Partial<Record<SqlColumn['type'], string>> = {
  boolean: 'BIT',
  timestamp: 'DATETIME2',
  uuid: 'UNIQUEIDENTIFIER',
};
/** Styles of CONVERT: hexadecimal without 0x, all 17 digits, yyyy-mm-dd, and that with a 24-hour time. */
const STYLES: Partial<Record<SqlColumn['type'], number>> = { binary: 2, float: 3, date: 23, timestamp: 121 };
/** Keeps all four decimals of money, and has no effect on other numbers. */
const MONEY_STYLE = 2;
const DATETIME_DIGITS = 3;

/** A subquery may have ORDER BY only to limit its rows, and need not keep that order. So it numbers the rows. */
const nest: Dialect['nest'] = ({ tokens, outline, orderAt }, numbered) => {
  if (orderAt === undefined) return { from: sql`(${tokens.flat()})` };
  const offsetAt = outline.find(({ word, at }) => word === 'OFFSET' && at > orderAt)?.at;
  const isLimited = offsetAt !== undefined || outline.some(({ word }) => word === 'TOP');
  const from = sql`(${tokens.slice(0, isLimited ? undefined : orderAt).flat()})`;
  if (!numbered) return { from };
  const order = tokens.slice(orderAt, offsetAt).flat();
  return { from: sql`(SELECT q.*, ROW_NUMBER() OVER (${order}) AS ${ORDINAL} FROM ${from} q)`, ordinal: ORDINAL };
};

function collation(name: string): Collation {
  return { name, fold: (text) => `${text} COLLATE ${name}` };
}

export const sqlServer: Server = {
  signature: "SELECT CAST(SERVERPROPERTY('ProductVersion') AS VARCHAR(128))",
  umlaut: 'NCHAR(252)',
  settings: () => [],
  columnsOf: async (described) =>
    described.map(standardColumn).map((column) => ({
      ...column,
      sqlType: column.isZoned ? 'DATETIMEOFFSET' : (OWN_TYPES[column.type] ?? column.sqlType),
      // A datetime counts in 300ths of a second, so what it writes as .003 is .0033333 beside a DATETIME2.
      comparedAs:
        column.secondDigits === DATETIME_DIGITS && !column.isZoned ? `DATETIME2(${DATETIME_DIGITS})` : undefined,
    })),
  dialect: {
    name: 'SQL Server',
    hasBracketedNames: true,
    forgetsOrder: true,
    maxParameters: MAX_PARAMETERS,
    quote: (name) => `[${name.replaceAll(']', ']]')}]`,
    parameter: (value) => ({ value }),
    nest: hoistingWith(nest),
    probes: valuesList(`NVARCHAR(${LONGEST_KEY})`),
    fromText: (text, { type, sqlType }) => (type === 'text' ? text : sql`CAST(${text} AS ${sqlType})`),
    toText(value, { type }) {
      const style = type === 'decimal' ? MONEY_STYLE : STYLES[type];
      return `CONVERT(NVARCHAR(MAX), ${value}${style === undefined ? '' : `, ${style}`})`;
    },
    dayOf: (timestamp) => `CAST(${timestamp} AS DATE)`,
    collations: {
      strict: collation('Latin1_General_100_BIN2'),
      ci: collation('Latin1_General_100_CI_AS'),
      ci_ai: collation('Latin1_General_100_CI_AI'),
    },
  },
};
