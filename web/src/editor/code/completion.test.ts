import { CompletionContext } from "@codemirror/autocomplete";
import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";

import { type Names, complete } from "./completion";

const CATALOG: Record<string, Record<string, string[]>> = {
  default: { people: ["id", "full name"] },
  shop: { Orders: ["order", "total"] },
};

const NAMES: Names = {
  current: "default",
  databases: () => Promise.resolve(Object.keys(CATALOG).map((name) => ({ name }))),
  tables: (database) =>
    Promise.resolve(
      Object.keys(CATALOG[database] ?? {}).map((name) => ({ name, view: false, comment: "" })),
    ),
  columns: (database, table) =>
    Promise.resolve(
      (CATALOG[database]?.[table] ?? []).map((name) => ({ name, type: "int", comment: "" })),
    ),
  functions: () => Promise.resolve(["abs", "+"].map((name) => ({ name, description: "" }))),
};

// What is offered, as it would be inserted, without the language's own words.
async function offered(marked: string) {
  const state = EditorState.create({ doc: marked.replace("|", "") });
  const result = await complete(new CompletionContext(state, marked.indexOf("|"), false), NAMES);
  return result?.options
    .filter(({ type }) => type !== "keyword" && type !== "type")
    .map(({ apply, label }) => apply ?? label);
}

test.each([
  ["SELECT * FROM p|", ["people", "`default`", "shop"]],
  ["SELECT * FROM SHOP.|", ["Orders"]],
  ["SELECT i| FROM people", ["id", "`full name`", "abs"]],
  ["SELECT o.| FROM people p JOIN shop.orders o", ["`order`", "total"]],
  ["SELECT shop.orders.|", ["`order`", "total"]],
  ["SELECT `fu|` FROM people", ["id", "`full name`"]],
  ["SELECT i| FROM missing", ["abs"]],
  ["USE s|", ["`default`", "shop"]],
  ["SELECT |", undefined],
  ["SELECT 'p|'", undefined],
])("%s", async (marked, expected) => {
  expect(await offered(marked)).toEqual(expected);
});
