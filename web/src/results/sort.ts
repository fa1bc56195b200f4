import { type Column, type Row, isNumeric } from "./result";

export interface Sort {
  readonly column: number;
  readonly direction: "ascending" | "descending";
}

/** What a click on a header makes of the sort: ascending, descending, then the engine's order. */
export function nextSort(sort: Sort | undefined, column: number): Sort | undefined {
  if (sort?.column !== column) return { column, direction: "ascending" };
  return sort.direction === "ascending" ? { column, direction: "descending" } : undefined;
}

function compare<T extends string | number | bigint>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

const DECIMAL = /^(-?\d+)(?:\.(\d+))?$/;

// For numbers that round to one double. NaN is the greatest, as in both engines.
function compareExactly(a: string, b: string): number {
  const [, wholeA, fractionA = ""] = DECIMAL.exec(a) ?? [];
  const [, wholeB, fractionB = ""] = DECIMAL.exec(b) ?? [];
  if (wholeA === undefined || wholeB === undefined)
    return Number(a === "NaN") - Number(b === "NaN");
  const scale = Math.max(fractionA.length, fractionB.length);
  return compare(
    BigInt(wholeA + fractionA.padEnd(scale, "0")),
    BigInt(wholeB + fractionB.padEnd(scale, "0")),
  );
}

/** A stable sort, with NULLs last in either direction. Text is compared by code, not by locale. */
export function sortRows(
  rows: readonly Row[],
  columns: readonly Column[],
  sort: Sort | undefined,
): readonly Row[] {
  const column = sort && columns[sort.column];
  if (!column) return rows;
  const numeric = isNumeric(column);
  const sign = sort.direction === "ascending" ? 1 : -1;
  const keyed: { row: Row; text: string; number: number }[] = [];
  const nulls: Row[] = [];
  for (const row of rows) {
    const text = row[sort.column] ?? null;
    if (text === null) nulls.push(row);
    else keyed.push({ row, text, number: numeric ? Number(text) : 0 });
  }
  keyed.sort((a, b) => {
    if (a.text === b.text) return 0;
    if (!numeric) return sign * compare(a.text, b.text);
    return sign * (compare(a.number, b.number) || compareExactly(a.text, b.text));
  });
  return keyed.map(({ row }) => row).concat(nulls);
}
