import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { Drafts, MAX_DRAFTS } from "./drafts";

const QUOTA = 2000;
const stored = new Map<string, string>();
const texts = (drafts: Drafts) => drafts.state.get().drafts.map((draft) => draft.sql);

beforeEach(() => {
  stored.clear();
  vi.stubGlobal("localStorage", {
    getItem: (key: string) => stored.get(key) ?? null,
    setItem(key: string, value: string) {
      if (value.length > QUOTA) throw new Error("QuotaExceededError");
      stored.set(key, value);
    },
  });
});
afterEach(() => vi.unstubAllGlobals());

test("each user gets back their own drafts, and the one that was selected", () => {
  const drafts = new Drafts("ann");
  drafts.add("one");
  drafts.add("two");
  expect(new Drafts("ann").state.get()).toEqual(drafts.state.get());
  expect(texts(drafts)).toEqual(["one", "two"]);
  expect(texts(new Drafts("bob"))).toEqual([""]);
});

test.each(["{", "null", '[null, {"id": "a"}]'])("%s in storage is no draft", (text) => {
  stored.set("foxtail.editor.drafts.ann", text);
  expect(texts(new Drafts("ann"))).toEqual([""]);
});

test("removing the last draft leaves an empty one", () => {
  const drafts = new Drafts("ann");
  drafts.add("one");
  drafts.remove(1);
  expect(drafts.state.get()).toMatchObject({ drafts: [{ id: 1, sql: "" }], selected: 1 });
});

test("at the limit, what is added joins the selected draft", () => {
  const drafts = new Drafts("ann");
  for (let count = 0; count <= MAX_DRAFTS; count++) drafts.add("a -- b");
  expect(texts(drafts)).toHaveLength(MAX_DRAFTS);
  expect(texts(drafts).at(-1)).toBe("a -- b\n;\na -- b");
});

test("a text that cannot be stored is reported, and not replaced by an older one", () => {
  const drafts = new Drafts("ann");
  drafts.edit(1, "short");
  drafts.edit(1, "x".repeat(QUOTA));
  drafts.reload();
  expect(drafts.state.get().saved).toBe(false);
  expect(texts(drafts)).toEqual(["x".repeat(QUOTA)]);
});
