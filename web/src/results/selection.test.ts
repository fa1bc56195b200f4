import { expect, test } from "vitest";
import { HEADER_ROW, moveCursor } from "./selection";

const SIZE = { rows: 100, columns: 5, page: 20 };

test.each([
  [[0, 2], "ArrowUp", false, [HEADER_ROW, 2]],
  [[HEADER_ROW, 2], "ArrowUp", false, [HEADER_ROW, 2]],
  [[50, 2], "ArrowUp", true, [0, 2]],
  [[50, 2], "ArrowDown", true, [99, 2]],
  [[50, 4], "ArrowRight", false, [50, 4]],
  [[5, 2], "PageUp", false, [0, 2]],
  [[90, 2], "PageDown", false, [99, 2]],
  [[50, 2], "Home", false, [50, 0]],
  [[50, 2], "End", true, [99, 4]],
] as const)("from %j, %s (far: %s) leads to %j", ([row, column], key, far, [toRow, toColumn]) => {
  expect(moveCursor({ row, column }, key, far, SIZE)).toEqual({ row: toRow, column: toColumn });
});

test("without rows the cursor stays among the headers", () => {
  const start = { row: HEADER_ROW, column: 0 };
  expect(moveCursor(start, "ArrowDown", false, { ...SIZE, rows: 0 })).toEqual(start);
});

test("Tab and the browser's keys for its tabs are left alone", () => {
  expect(moveCursor({ row: 0, column: 0 }, "Tab", false, SIZE)).toBeUndefined();
  expect(moveCursor({ row: 0, column: 0 }, "PageDown", true, SIZE)).toBeUndefined();
});
