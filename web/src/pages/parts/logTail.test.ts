import { expect, test } from "vitest";

import { extended } from "./logTail";

test("keeps the last lines, and counts the others", () => {
  const first = extended(undefined, { lines: ["a", "b"], next: 2, more: true }, 3);
  expect(first).toEqual({ lines: ["a", "b"], omitted: 0, next: 2, more: true });
  const second = extended(first, { lines: ["c", "d"], next: 4, more: true }, 3);
  const third = extended(second, { lines: ["e"], next: 5, more: false }, 3);
  expect(third).toEqual({ lines: ["c", "d", "e"], omitted: 2, next: 5, more: false });
});

test("does not hurry back to a log that has not advanced", () => {
  const chunk = { lines: [], next: 7, more: true };
  expect(extended(extended(undefined, chunk, 3), chunk, 3).more).toBe(false);
});
