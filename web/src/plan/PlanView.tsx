import { ListTree, Network } from "lucide-react";
import { useMemo, useRef, useState } from "react";

import type { Plan } from "../api";
import { plural } from "../lib/format";
import { Button, EmptyState } from "../ui";
import { Drawing, type DrawingHandle } from "./Drawing";
import { type Arrangement, layOut } from "./layout";
import { MODE_ORDER, MODES, nextAfter, reasonsOf } from "./modes";
import { ModeTag } from "./ModeTag";
import styles from "./PlanView.module.css";

// In a tree of more, most nodes have their inputs out of sight.
const MAX_NODES_AS_TREE = 30;

interface PlanViewProps {
  plan: Plan | null;
  /** Why there is no plan. */
  emptyReason?: string;
}

/** A statement's plan as a tree, with why each node ran as it did. It fits a flex column. */
export function PlanView({ plan, emptyReason }: PlanViewProps) {
  if (plan && plan.nodes.length > 0) return <Explorer plan={plan} />;
  return (
    <EmptyState icon={Network} title="No plan">
      {emptyReason ?? "The engine has reported no plan for this statement."}
    </EmptyState>
  );
}

function Explorer({ plan: { nodes, cutShort } }: { plan: Plan }) {
  const drawing = useRef<DrawingHandle>(null);
  const [wanted, setWanted] = useState<Arrangement>();
  const arrangement = wanted ?? (nodes.length > MAX_NODES_AS_TREE ? "outline" : "tree");
  const layout = useMemo(() => layOut(nodes, arrangement), [nodes, arrangement]);
  const reasons = useMemo(() => reasonsOf(nodes), [nodes]);
  const [chosen, setChosen] = useState(0);
  // The plan of a running statement may be replaced by a smaller one.
  const selected = chosen < nodes.length ? chosen : 0;
  const node = nodes[selected];

  function arranger(to: Arrangement) {
    const pressed = to === arrangement;
    return {
      variant: "ghost",
      size: "small",
      "aria-pressed": pressed,
      onClick: () => setWanted(to),
    } as const;
  }

  function visitNext(indexes: readonly number[]) {
    const next = nextAfter(indexes, selected);
    setChosen(next);
    drawing.current?.centre(next);
  }

  return (
    <div className={styles.plan}>
      <div className={styles.bar}>
        <div className={styles.legend} role="group" aria-label="Legend">
          {MODE_ORDER.map((mode) => {
            const indexes = nodes.flatMap((each, index) => (each.mode === mode ? [index] : []));
            return (
              <button
                key={mode}
                type="button"
                disabled={indexes.length === 0}
                title={`${MODES[mode].meaning} Press to go to the next such node.`}
                onClick={() => visitNext(indexes)}
              >
                <ModeTag mode={mode} /> <b>{indexes.length}</b>
              </button>
            );
          })}
        </div>
        <Button icon={Network} {...arranger("tree")}>
          Tree
        </Button>
        <Button icon={ListTree} {...arranger("outline")}>
          Outline
        </Button>
      </div>
      {cutShort && (
        <p className={styles.cut}>
          Only the first {plural(nodes.length, "node")} of this plan are shown and counted.
        </p>
      )}
      <div className={styles.body}>
        <Drawing
          key={arrangement}
          ref={drawing}
          nodes={nodes}
          layout={layout}
          selected={selected}
          onSelect={setChosen}
        />
        <div className={styles.side}>
          {node && (
            <div role="region" aria-label="Selected node" tabIndex={0}>
              <p className={styles.name}>{node.name}</p>
              <p className="muted">
                <ModeTag mode={node.mode} /> {MODES[node.mode].meaning}
              </p>
              {node.reasons.length > 0 && (
                <ul aria-label="Its reasons" className={styles.why}>
                  {node.reasons.map((reason, index) => (
                    <li key={index}>{reason}</li>
                  ))}
                </ul>
              )}
              {node.detail && <pre className={styles.detail}>{node.detail}</pre>}
            </div>
          )}
          {reasons.length > 0 && (
            <div>
              <p className={styles.name}>All reasons</p>
              <ul aria-label="All reasons" className={styles.reasons}>
                {reasons.map(({ text, mode, nodes: indexes }) => (
                  <li key={mode + text}>
                    <button
                      type="button"
                      aria-current={indexes.includes(selected)}
                      onClick={() => visitNext(indexes)}
                    >
                      <span className="muted">
                        <ModeTag mode={mode} />{" "}
                        {indexes.length > 1
                          ? plural(indexes.length, "node")
                          : nodes[indexes[0] ?? 0]?.name}
                      </span>{" "}
                      {text}
                    </button>
                  </li>
                ))}
              </ul>
            </div>
          )}
        </div>
      </div>
    </div>
  );
}
