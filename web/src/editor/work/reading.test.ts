import { expect, test } from "vitest";

import type { Result } from "../../results";
import { readResult } from "./reading";

const COLUMNS = [{ name: "n", type: "int" }];

// Like the gateway, it learns that there are no more rows only by trying.
function pagesOf(total: number, skipped = 0) {
  let next = 0;
  return (size: number) => {
    const firstRow = next;
    const rows = Array.from({ length: Math.min(size, total - next) }, () => [String(next++)]);
    next += skipped;
    return Promise.resolve({ columns: COLUMNS, rows, firstRow, more: rows.length > 0 });
  };
}

async function read(total: number, rows: number, room = true) {
  const reports: Result[] = [];
  await readResult(pagesOf(total), { rows, spend: () => room }, (result) => reports.push(result));
  expect(reports.slice(0, -1).every((result) => result.extent === "loading")).toBe(true);
  const last = reports.at(-1);
  expect(last?.rows.every(([value], index) => value === String(index))).toBe(true);
  return [last?.rows.length, last?.extent];
}

test.each([
  [0, 0, "complete"],
  [14_999, 14_999, "complete"],
  [15_000, 15_000, "complete"],
  [15_001, 15_000, "rowLimit"],
  [1e9, 15_000, "rowLimit"],
])("of %i rows, %i are read, and that is %s", async (total, count, extent) => {
  expect(await read(total, 15_000)).toEqual([count, extent]);
});

test("without room a result has one page, and is cut off only if it has more", async () => {
  expect(await read(5000, 15_000, false)).toEqual([1000, "sizeLimit"]);
  expect(await read(700, 15_000, false)).toEqual([700, "complete"]);
});

test("a gap between pages is an error", async () => {
  const reading = readResult(pagesOf(5000, 1), { rows: 5000, spend: () => true }, () => undefined);
  await expect(reading).rejects.toThrow("Some rows were lost");
});
