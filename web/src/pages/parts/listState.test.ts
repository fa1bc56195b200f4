import { expect, test } from "vitest";

import { ListState } from "./listState";

const read = (search: string) => new ListState(new URLSearchParams(search), () => undefined);

function after(search: string, change: (state: ListState) => void) {
  const visits: [string, boolean][] = [];
  change(
    new ListState(new URLSearchParams(search), (next, { replace }) =>
      visits.push([next.toString(), replace]),
    ),
  );
  return visits;
}

test.each([
  ["", 0],
  ["page=3", 100],
  ["page=0", 0],
  ["page=-2", 0],
  ["page=1.5", 0],
  ["page=x", 0],
  ["page=99999", 9950],
])("?%s starts at item %d", (search, from) => {
  expect(read(search).paging).toEqual({ from, size: 50 });
});

test("a choice that is not offered is none", () => {
  expect(read("state=idle").choice("state", ["idle"])).toBe("idle");
  expect(read("state=constructor").choice("state", ["idle"])).toBeUndefined();
});

test("a new filter returns to the first page, and adds nothing to the browser's history", () => {
  expect(after("page=3&order=rows", (state) => state.set("text", "a&b"))).toEqual([
    ["order=rows&text=a%26b", true],
  ]);
});

test("turning a page can be undone by going back", () => {
  expect(after("text=a", (state) => state.turnTo(2))).toEqual([["text=a&page=2", false]]);
  expect(after("text=a&page=2", (state) => state.turnTo(1))).toEqual([["text=a", false]]);
});

test("neither the order nor the page is a filter", () => {
  expect(read("order=rows&page=2").filtered).toBe(false);
  expect(read("text=a").filtered).toBe(true);
  expect(after("text=a&order=rows&page=2", (state) => state.clearFilters())).toEqual([
    ["order=rows", true],
  ]);
});
