import { describe, expect, test } from "vitest";

import { type Arrangement, layOut, moveBy } from "./layout";

function layoutOf(parents: number[], arrangement: Arrangement = "tree") {
  const nodes = parents.map((parent) => ({ parent: parent < 0 ? null : parent }));
  return layOut(nodes, arrangement);
}

const fiveHundred = (parentOf: (index: number) => number) =>
  Array.from({ length: 500 }, (_, index) => (index === 0 ? -1 : parentOf(index)));

describe.each<Arrangement>(["tree", "outline"])("as a %s", (arrangement) => {
  test.each([
    ["a chain", fiveHundred((index) => index - 1)],
    ["a union", fiveHundred(() => 0)],
    ["a binary tree", fiveHundred((index) => (index - 1) >> 1)],
    ["a ragged tree", fiveHundred((index) => Math.max(0, index - 1 - ((index * 7919) % 13)))],
    ["a forest", fiveHundred((index) => (index % 50 === 0 ? -1 : index - 1))],
  ])("the 500 nodes of %s are in the drawing, below their parents, and apart", (_, parents) => {
    const { places, edges, node, width, height } = layoutOf(parents, arrangement);
    const misplaced = places.filter(
      (place, index) =>
        Math.min(place.x, place.y) < 0 ||
        place.x + node.width > width ||
        place.y + node.height > height ||
        place.y <= (places[parents[index] ?? -1]?.y ?? -Infinity) + node.height ||
        places.some(
          (other) =>
            other !== place && other.y === place.y && Math.abs(other.x - place.x) <= node.width,
        ),
    );
    expect(places).toHaveLength(500);
    expect(edges).toHaveLength(parents.filter((parent) => parent >= 0).length);
    expect(misplaced).toEqual([]);
  });

  test("a parent that is not an earlier node makes a root", () => {
    expect(layoutOf([0, 2, 9, 1], arrangement).places.map((p) => p.depth)).toEqual([0, 0, 0, 1]);
  });

  test("no nodes take no room", () => {
    expect(layoutOf([], arrangement)).toMatchObject({ places: [], width: 0, height: 0 });
  });
});

test("in a tree a chain is one column, and a join is centred over its inputs", () => {
  const [top, join, left = 0, right = 0] = layoutOf([-1, 0, 1, 1]).places.map(({ x }) => x);
  expect(top).toBe(join);
  expect(left).toBeLessThan(right);
  expect(join).toBe((left + right) / 2);
});

test("an outline indents only where the plan branches", () => {
  const { places } = layoutOf([-1, 0, 1, 2, 1], "outline");
  expect(places.map(({ x }) => x > (places[0]?.x ?? 0))).toEqual([false, false, true, true, true]);
  expect(new Set(places.map(({ x }) => x)).size).toBe(2);
});

test.each([
  ["tree", "ArrowDown", 0, 1],
  ["tree", "ArrowRight", 2, 4],
  ["tree", "ArrowRight", 4, 4],
  ["tree", "ArrowLeft", 3, 1],
  ["tree", "ArrowUp", 3, 0],
  ["tree", "ArrowUp", 0, 0],
  ["tree", "Tab", 0, undefined],
  ["outline", "ArrowDown", 2, 3],
  ["outline", "ArrowUp", 3, 2],
  ["outline", "ArrowLeft", 3, 0],
  ["outline", "ArrowRight", 3, 4],
] as const)("in a %s, %s leads from %i to %s", (arrangement, key, from, to) => {
  expect(moveBy(key, from, layoutOf([-1, 0, 1, 0, 3], arrangement))).toBe(to);
});
