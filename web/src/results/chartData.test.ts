import { expect, test } from "vitest";
import { MAX_BARS, chartData, defaultChoice } from "./chartData";
import type { Result, Row } from "./result";

function resultOf(types: string[], rows: Row[] = []): Result {
  return { columns: types.map((type) => ({ name: "c", type })), rows, extent: "complete" };
}

test.each([
  [["string", "int", "double"], { kind: "bar", x: 0, y: 2 }],
  [["string", "date", "bigint"], { kind: "line", x: 1, y: 2 }],
  [["int", "decimal(5,2)"], { kind: "bar", x: 0, y: 1 }],
  [["int"], { kind: "bar", x: undefined, y: 0 }],
  [["string", "interval", "array<int>"], undefined],
])("the default for %j", (types, expected) => {
  expect(defaultChoice(resultOf(types))).toEqual(expected);
});

test("bars keep the rows' order, and say when they are a part", () => {
  const rows = Array.from({ length: 1500 }, (_, index) => [String(-index), "1"]);
  const data = chartData(resultOf(["int", "int"], rows), { kind: "bar", x: 0, y: 1 });
  expect(data.y).toHaveLength(MAX_BARS);
  expect(data.x.values.slice(0, 3)).toEqual(["0", "-1", "-2"]);
  expect(data.notes).toEqual(["Showing the first 100 of 1,500 rows."]);
});

test("a line runs in the order of time, and counts what it cannot draw", () => {
  const rows = [
    ["2024-01-02 00:00:01.5", "2"],
    [null, "3"],
    ["2024-01-01", "1"],
    ["2024-01-03", "NaN"],
  ];
  const times = [new Date(2024, 0, 1), new Date(2024, 0, 2, 0, 0, 1, 500), new Date(2024, 0, 3)];
  expect(chartData(resultOf(["timestamp", "double"], rows), { kind: "line", x: 0, y: 1 })).toEqual({
    x: { type: "time", values: times.map(Number) },
    y: [1, 2, null],
    notes: ["Not drawn: 2 rows with NULL or no finite value."],
  });
});
