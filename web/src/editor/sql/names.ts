import { isReserved } from "./keywords";

/** A name as both engines read it back, in backticks only if it needs them. */
export function quoteName(name: string): string {
  const bare = /^[A-Za-z_]\w*$/.test(name) && !isReserved(name);
  return bare ? name : `\`${name.replaceAll("`", "``")}\``;
}

/** A table's name, with its database unless that is the current one. */
export function tableName(database: string, table: string, current: string | undefined): string {
  return (database === current ? [table] : [database, table]).map(quoteName).join(".");
}

/** Both engines ignore the case of names. */
export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a?.toLowerCase() === b?.toLowerCase();
}
