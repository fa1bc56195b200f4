import type { Column } from "../api";
import { plural } from "../lib/format";

export type { Column };

/** A value's exact text, or null for NULL. */
export type Cell = string | null;
export type Row = readonly Cell[];

/** Why a result has no more rows than it has. Only a complete one holds them all. */
export type Extent = "loading" | "complete" | "rowLimit" | "sizeLimit" | "cancelled" | "failed";

export interface Result {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
  readonly extent: Extent;
}

const NUMERIC_TYPE = /^(?:(?:tiny|small|big)?int|integer|float|double|decimal)(?:\(.*\))?$/i;

export function isNumeric(column: Column): boolean {
  return NUMERIC_TYPE.test(column.type);
}

export function isTemporal(column: Column): boolean {
  return /^(?:date|timestamp)/i.test(column.type);
}

/** Says what is missing from a result and why, unless it is complete. */
export function shortfallOf({ rows, extent }: Result): string | undefined {
  const count = plural(rows.length, "row");
  switch (extent) {
    case "complete":
      return undefined;
    case "loading":
      return `More rows were still to come after ${count}.`;
    case "rowLimit":
      return `Cut off at the limit of ${count}. The result has more.`;
    case "sizeLimit":
      return `Cut off after ${count}, as the editor holds no more data. The result has more.`;
    case "cancelled":
      return `Cancelled after ${count}.`;
    case "failed":
      return `The statement failed after ${count}.`;
  }
}

/** The columns' names, made distinct by their positions where they repeat. */
export function distinctNames(columns: readonly Column[]): string[] {
  const counts = new Map<string, number>();
  for (const { name } of columns) counts.set(name, (counts.get(name) ?? 0) + 1);
  return columns.map(({ name }, index) =>
    counts.get(name) === 1 ? name : `${name} (column ${index + 1})`,
  );
}
