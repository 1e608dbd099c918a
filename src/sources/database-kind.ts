/** Which plugin serves a `database`. Whatever is not an address is DuckDB's: a file, or with none, a query over files. */
export function databaseKind(database: string | undefined): 'postgres' | 'odbc' | 'duckdb' {
  if (/^postgres(?:ql)?:\/\//i.test(database ?? '')) return 'postgres';
  return /^odbc:/i.test(database ?? '') ? 'odbc' : 'duckdb';
}
