import { expect, test } from "vitest";
import type { Cell } from "./result";
import { type Sort, nextSort, sortRows } from "./sort";

function sorted(type: string, cells: Cell[], direction: Sort["direction"] = "ascending") {
  const rows = cells.map((cell) => [cell]);
  return sortRows(rows, [{ name: "c", type }], { column: 0, direction }).flat();
}

test("numbers are sorted by value, and text by code", () => {
  expect(sorted("int", ["10", "9", "-20"])).toEqual(["-20", "9", "10"]);
  expect(sorted("string", ["10", "9", "a", "B"])).toEqual(["10", "9", "B", "a"]);
});

test("numbers that a double cannot tell apart are sorted exactly", () => {
  const order = [
    "-9007199254740993",
    "-9007199254740992",
    "0.10000000000000000001",
    "0.10000000000000000002",
    "9007199254740992",
    "9007199254740993",
  ];
  expect(sorted("decimal(38,20)", order.toReversed())).toEqual(order);
});

test("NaN is above infinity, and NULL is always last", () => {
  const cells = [null, "NaN", "1.0E10", "Infinity", "-Infinity", "2.5"];
  const order = ["-Infinity", "2.5", "1.0E10", "Infinity", "NaN"];
  expect(sorted("double", cells)).toEqual([...order, null]);
  expect(sorted("double", cells, "descending")).toEqual([...order.toReversed(), null]);
});

test("a third click restores the engine's order", () => {
  const second = nextSort(nextSort(undefined, 1), 1);
  expect(second).toEqual({ column: 1, direction: "descending" });
  expect(nextSort(second, 1)).toBeUndefined();
  expect(nextSort(second, 0)).toEqual({ column: 0, direction: "ascending" });
});
