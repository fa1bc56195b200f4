import { type HierarchyNode, hierarchy, tree } from "d3-hierarchy";

/** `tree` has inputs side by side. `outline` has a line for each node, and suits a large plan. */
export type Arrangement = "tree" | "outline";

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
  readonly arrangement: Arrangement;
  /** One for each node, in the nodes' order. */
  readonly places: readonly Place[];
  /** SVG paths, each from a node to its parent, the way that rows flow. */
  readonly edges: readonly string[];
  readonly node: { readonly width: number; readonly height: number };
  readonly width: number;
  readonly height: number;
}

type Root = HierarchyNode<number>;

interface Arranger {
  readonly node: Layout["node"];
  /** Sets each node's `x` and `y`, from any origin. */
  position(top: Root): void;
  edge(child: Place, parent: Place): string;
}

const TOP = -1; // An unseen node that holds the roots together.
const MARGIN = 24;
const INDENT = 28;

const TREE: Arranger = {
  node: { width: 232, height: 50 },
  position(top) {
    tree<number>()
      .nodeSize([this.node.width + 16, this.node.height + 26])
      .separation(() => 1)(top);
  },
  edge(child, parent) {
    const { width, height } = this.node;
    const across = `H${parent.x + width / 2}`;
    return `M${child.x + width / 2} ${child.y}v-11${across}V${parent.y + height + 1}`;
  },
};

// Only a node with several inputs indents them, or a long chain would leave the screen.
const OUTLINE: Arranger = {
  node: { width: 440, height: 28 },
  position(top) {
    top.eachBefore((node, line) => {
      const indent = (node.parent?.children?.length ?? 0) > 1 && node.depth > 1 ? INDENT : 0;
      node.x = (node.parent?.x ?? 0) + indent;
      node.y = line * (this.node.height + 11);
    });
  },
  edge(child, parent) {
    const { height } = this.node;
    const stem = parent.x + INDENT / 2;
    const start =
      child.x === parent.x ? `M${stem} ${child.y}` : `M${child.x} ${child.y + height / 2}H${stem}`;
    return `${start}V${parent.y + height + 1}`;
  },
};

/** Roots are on top. A node whose parent is not an earlier node is a root. */
export function layOut(
  nodes: readonly { readonly parent: number | null }[],
  arrangement: Arrangement,
): Layout {
  const parents = nodes.map(({ parent }, at) => (parent !== null && parent < at ? parent : TOP));
  const children = new Map<number, number[]>([[TOP, []]]);
  parents.forEach((parent, index) => {
    children.set(index, []);
    children.get(parent)?.push(index);
  });

  const arranger = arrangement === "tree" ? TREE : OUTLINE;
  const top = hierarchy(TOP, (index) => children.get(index));
  arranger.position(top);
  const points = top
    .descendants()
    .slice(1)
    .map(({ x = 0, y = 0, depth, data }) => ({ x, y, depth, index: data }))
    .sort((a, b) => a.index - b.index);
  const left = Math.min(...points.map(({ x }) => x));
  const upper = Math.min(...points.map(({ y }) => y));
  const places = points.map(({ x, y, depth, index }) => ({
    x: x - left + MARGIN,
    y: y - upper + MARGIN,
    depth: depth - 1,
    parent: parents[index] === TOP ? undefined : parents[index],
    children: children.get(index) ?? [],
  }));
  const { node } = arranger;
  return {
    arrangement,
    places,
    edges: places.flatMap((place) => {
      const parent = places[place.parent ?? TOP];
      return parent ? [arranger.edge(place, parent)] : [];
    }),
    node,
    width: Math.max(0, ...places.map(({ x }) => x + node.width + MARGIN)),
    height: Math.max(0, ...places.map(({ y }) => y + node.height + MARGIN)),
  };
}

/** The node that a key leads to from `index`, or undefined if the key is not for moving. */
export function moveBy(key: string, index: number, layout: Layout): number | undefined {
  const place = layout.places[index];
  if (!place) return undefined;
  const asTree = layout.arrangement === "tree";
  const line = layout.places
    .map((other, at) => ({ ...other, at }))
    .filter((other) => !asTree || other.depth === place.depth)
    .sort((a, b) => a.y - b.y || a.x - b.x);
  const here = line.findIndex(({ at }) => at === index);
  const [before, after] = [line[here - 1]?.at, line[here + 1]?.at];
  const [parent, input] = [place.parent, place.children[0]];
  const targets: Record<string, number | undefined> = {
    ArrowUp: asTree ? parent : before,
    ArrowDown: asTree ? input : after,
    ArrowLeft: asTree ? before : parent,
    ArrowRight: asTree ? after : input,
    Home: 0,
    End: asTree ? layout.places.length - 1 : line.at(-1)?.at,
  };
  return key in targets ? (targets[key] ?? index) : undefined;
}
