import { expect, test } from "vitest";

import type { PlanMode } from "../api";
import { nextAfter, reasonsOf } from "./modes";

function node(mode: PlanMode, ...reasons: string[]) {
  return { parent: null, name: "Project", detail: "", mode, reasons };
}

test("reasons are listed once each, the costliest first", () => {
  const nodes = [
    node("dispatched", "rare", "common", "common"),
    node("native"),
    node("dispatched", "common"),
    node("fallen_back", "common"),
  ];
  expect(reasonsOf(nodes)).toEqual([
    { text: "common", mode: "fallen_back", nodes: [3] },
    { text: "common", mode: "dispatched", nodes: [0, 2] },
    { text: "rare", mode: "dispatched", nodes: [0] },
  ]);
});

test("stepping through nodes starts again after the last", () => {
  expect([0, 2, 5].map((current) => nextAfter([2, 5], current))).toEqual([2, 5, 2]);
});
