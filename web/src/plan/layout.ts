import { hierarchy, tree } from "d3-hierarchy";

export const NODE_WIDTH = 208;
export const NODE_HEIGHT = 58;
const COLUMN_STEP = NODE_WIDTH + 20;
const ROW_STEP = NODE_HEIGHT + 28;
const MARGIN = 24;

/** Where a node is drawn. `x` and `y` are its top left corner. */
export interface Place {
  readonly x: number;
  readonly y: number;
  /** 0 for a root. */
  readonly depth: number;
  readonly parent: number | undefined;
  readonly children: readonly number[];
}

export interface Layout {
  /** One for each node, in the nodes' order. */
  readonly places: readonly Place[];
  readonly width: number;
  readonly height: number;
}

const TOP = -1; // An unseen node that holds the roots together.

/** A tidy tree with its roots on top. A node whose parent is not an earlier node is a root. */
export function layOut(nodes: readonly { readonly parent: number | null }[]): Layout {
  const parents = nodes.map(({ parent }, index) =>
    parent !== null && parent < index ? parent : TOP,
  );
  const children = new Map<number, number[]>([[TOP, []]]);
  parents.forEach((parent, index) => {
    children.set(index, []);
    children.get(parent)?.push(index);
  });

  const points = tree<number>()
    .nodeSize([COLUMN_STEP, ROW_STEP])
    .separation(() => 1)(hierarchy(TOP, (index) => children.get(index)))
    .descendants()
    .slice(1)
    .sort((a, b) => a.data - b.data);
  const left = Math.min(...points.map((point) => point.x));
  const places = points.map(({ x, y, depth, data }) => ({
    x: x - left + MARGIN,
    y: y - ROW_STEP + MARGIN,
    depth: depth - 1,
    parent: parents[data] === TOP ? undefined : parents[data],
    children: children.get(data) ?? [],
  }));
  return {
    places,
    width: Math.max(0, ...places.map(({ x }) => x + NODE_WIDTH + MARGIN)),
    height: Math.max(0, ...places.map(({ y }) => y + NODE_HEIGHT + MARGIN)),
  };
}

/** An SVG path from the top of a node to the bottom of its parent, the way that rows flow. */
export function edgePath(child: Place, parent: Place): string {
  const middle = child.y - (ROW_STEP - NODE_HEIGHT) / 2 + 2;
  const steps = [
    ["M", child.x + NODE_WIDTH / 2, child.y],
    ["V", middle],
    ["H", parent.x + NODE_WIDTH / 2],
    ["V", parent.y + NODE_HEIGHT + 1],
  ];
  return steps.flat().join(" ");
}

/** The node that a key leads to from `index`, or undefined if the key is not for moving. */
export function moveBy(key: string, index: number, { places }: Layout): number | undefined {
  const place = places[index];
  if (!place) return undefined;
  const beside = (step: number) => {
    const level = places
      .map((other, at) => ({ ...other, at }))
      .filter((other) => other.depth === place.depth)
      .sort((a, b) => a.x - b.x);
    return level[level.findIndex(({ at }) => at === index) + step]?.at ?? index;
  };
  switch (key) {
    case "ArrowUp":
      return place.parent ?? index;
    case "ArrowDown":
      return place.children[0] ?? index;
    case "ArrowLeft":
      return beside(-1);
    case "ArrowRight":
      return beside(1);
    case "Home":
      return 0;
    case "End":
      return places.length - 1;
    default:
      return undefined;
  }
}
