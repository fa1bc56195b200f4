import { expect, test } from "vitest";

import { ApiError } from "../api";
import { POLL_MILLIS, pollUntil } from "./queries";

const interval = pollUntil<string>((data) => data === "ended");

test("polling ends with what it watches", () => {
  expect(interval({ state: { data: undefined, error: null } })).toBe(POLL_MILLIS);
  expect(interval({ state: { data: "running", error: null } })).toBe(POLL_MILLIS);
  expect(interval({ state: { data: "ended", error: null } })).toBe(false);
});

test.each([
  [0, POLL_MILLIS],
  [429, POLL_MILLIS],
  [503, POLL_MILLIS],
  [403, false],
  [404, false],
])("after status %d, the interval is %s", (status, expected) => {
  expect(interval({ state: { data: "running", error: new ApiError(status, "") } })).toBe(expected);
});
