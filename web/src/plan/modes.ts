import { ArrowLeftRight, Circle, CornerUpLeft, type LucideIcon, Zap } from "lucide-react";

import type { PlanMode, PlanNode } from "../api";

interface Mode {
  readonly label: string;
  readonly meaning: string;
  readonly icon: LucideIcon;
}

export const MODES: Readonly<Record<PlanMode, Mode>> = {
  native: { label: "Native", meaning: "Runs in native code.", icon: Zap },
  dispatched: {
    label: "Dispatched",
    meaning: "Runs in native code, but hands some expressions to the JVM.",
    icon: ArrowLeftRight,
  },
  fallen_back: {
    label: "Fallen back",
    meaning: "Runs in Spark, although the accelerator is on.",
    icon: CornerUpLeft,
  },
  plain: {
    label: "Plain",
    meaning: "Runs in Spark with no accelerator, or only holds other nodes together.",
    icon: Circle,
  },
};

export const MODE_ORDER = Object.keys(MODES) as readonly PlanMode[];

export interface Reason {
  readonly text: string;
  readonly mode: PlanMode;
  /** The indexes of the nodes that give it. */
  readonly nodes: number[];
}

/** Each reason once, with those for falling back first, and then the most frequent. */
export function reasonsOf(nodes: readonly PlanNode[]): Reason[] {
  const reasons = new Map<string, Reason>();
  nodes.forEach(({ mode, reasons: texts }, index) => {
    for (const text of new Set(texts)) {
      const key = `${mode} ${text}`;
      const reason = reasons.get(key) ?? { text, mode, nodes: [] };
      reason.nodes.push(index);
      reasons.set(key, reason);
    }
  });
  const fellBack = (reason: Reason) => Number(reason.mode === "fallen_back");
  return [...reasons.values()].sort(
    (a, b) => fellBack(b) - fellBack(a) || b.nodes.length - a.nodes.length,
  );
}

/** The first of the ascending `indexes` after `current`, or else the first of all. */
export function nextAfter(indexes: readonly number[], current: number): number {
  return indexes.find((index) => index > current) ?? indexes[0] ?? current;
}
