import { expect, test } from "vitest";

import { formatAgo, formatBytes, formatDuration, formatTime, plural } from "./format";

test.each([
  [0, "0 B"],
  [1023, "1023 B"],
  [1024, "1 KiB"],
  [1536, "1.5 KiB"],
  [1024 ** 2 - 1, "1 MiB"],
  [123.4 * 1024 ** 3, "123 GiB"],
  [2 ** 62, "4096 PiB"],
])("%d bytes are %s", (bytes, text) => {
  expect(formatBytes(bytes)).toBe(text);
});

test.each([
  [-5, "0 ms"],
  [999, "999 ms"],
  [999.6, "1 s"],
  [3440, "3.4 s"],
  [59_960, "1m 00s"],
  [306_000, "5m 06s"],
  [3_599_900, "1h 00m"],
  [97 * 3_600_000, "4d 1h"],
])("%d ms are %s", (milliseconds, text) => {
  expect(formatDuration(milliseconds)).toBe(text);
});

test.each([
  [-30, "just now"],
  [59, "59 s ago"],
  [60, "1 min ago"],
  [7200, "2 h ago"],
  [86_400, "1 d ago"],
])("%d seconds back is %s", (seconds, text) => {
  expect(formatAgo(1e12 - seconds * 1000, 1e12)).toBe(text);
});

test("a time is the browser's local time", () => {
  expect(formatTime(new Date(2031, 1, 3, 4, 5, 6).getTime())).toBe("2031-02-03 04:05:06");
});

test("only one is singular", () => {
  expect([0, 1, 1000].map((count) => plural(count, "row"))).toEqual([
    "0 rows",
    "1 row",
    "1,000 rows",
  ]);
});
