import { expect, test } from "vitest";
import { NODE_HEIGHT, NODE_WIDTH, layOut, moveBy } from "./layout";

const layoutOf = (parents: number[]) =>
  layOut(parents.map((parent) => ({ parent: parent < 0 ? null : parent })));
const fiveHundred = (parentOf: (index: number) => number) =>
  Array.from({ length: 500 }, (_, index) => (index === 0 ? -1 : parentOf(index)));

test("a chain is one column, and a join is centred over its inputs", () => {
  const [top, join, left, right] = layoutOf([-1, 0, 1, 1]).places.map(({ x }) => x);
  expect(top).toBe(join);
  expect(left).toBeLessThan(right ?? 0);
  expect(join).toBe(((left ?? 0) + (right ?? 0)) / 2);
});

test.each([
  ["a chain", fiveHundred((index) => index - 1)],
  ["a union", fiveHundred(() => 0)],
  ["a binary tree", fiveHundred((index) => (index - 1) >> 1)],
  ["a ragged tree", fiveHundred((index) => Math.max(0, index - 1 - ((index * 7919) % 13)))],
  ["a forest", fiveHundred((index) => (index % 50 === 0 ? -1 : index - 1))],
])("the 500 nodes of %s are inside the drawing, below their parents, and apart", (_, parents) => {
  const { places, width, height } = layoutOf(parents);
  const misplaced = places.filter(
    (place, index) =>
      place.x < 0 ||
      place.x + NODE_WIDTH > width ||
      place.y + NODE_HEIGHT > height ||
      place.y <= (places[parents[index] ?? -1]?.y ?? -Infinity) + NODE_HEIGHT ||
      places.some(
        (other) =>
          other !== place && other.y === place.y && Math.abs(other.x - place.x) <= NODE_WIDTH,
      ),
  );
  expect(places).toHaveLength(500);
  expect(misplaced).toEqual([]);
});

test("a parent that is not an earlier node makes a root", () => {
  expect(layoutOf([0, 2, 9, 1]).places.map(({ depth }) => depth)).toEqual([0, 0, 0, 1]);
});

test("no nodes take no room", () => {
  expect(layoutOf([])).toEqual({ places: [], width: 0, height: 0 });
});

test("the arrow keys follow the drawing, and stop at its edges", () => {
  const layout = layoutOf([-1, 0, 1, 0, 3]);
  expect(moveBy("ArrowDown", 0, layout)).toBe(1);
  expect(moveBy("ArrowRight", 2, layout)).toBe(4);
  expect(moveBy("ArrowRight", 4, layout)).toBe(4);
  expect(moveBy("ArrowLeft", 3, layout)).toBe(1);
  expect(moveBy("ArrowUp", 4, layout)).toBe(3);
  expect(moveBy("ArrowUp", 0, layout)).toBe(0);
  expect(moveBy("Tab", 0, layout)).toBeUndefined();
});
