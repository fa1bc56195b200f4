import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import {
  type KeyboardEvent,
  type Ref,
  useEffectEvent,
  useId,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";

import type { PlanNode } from "../api";
import { classes } from "../lib/classes";
import { IconButton } from "../ui";
import styles from "./Drawing.module.css";
import { type Layout, moveBy } from "./layout";
import { Minimap } from "./Minimap";
import modeStyles from "./modes.module.css";
import { ModeTag } from "./ModeTag";

const MIN_ZOOM = 0.1;
const MAX_ZOOM = 1.5;
const ZOOM_STEP = 1.25;
// A plan that fits at this size starts fitted. Any other starts at its root, at full size.
const LEGIBLE_ZOOM = 0.75;

export interface DrawingHandle {
  centre(index: number): void;
}

interface DrawingProps {
  ref: Ref<DrawingHandle>;
  nodes: readonly PlanNode[];
  layout: Layout;
  selected: number;
  onSelect: (index: number) => void;
}

/** The tree, which can be scrolled, dragged and zoomed. It is one tab stop. */
export function Drawing({ ref, nodes, layout, selected, onSelect }: DrawingProps) {
  const { places, width, height } = layout;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);

  function show(index: number, where: ScrollLogicalPosition) {
    const [view, place] = [scroller.current, places[index]];
    if (where === "nearest") {
      document.getElementById(id + String(index))?.scrollIntoView({ block: where, inline: where });
    } else if (view && place) {
      // Unlike scrollIntoView(), this leaves the page around the drawing where it is.
      const scale = (view.firstElementChild?.clientWidth ?? width) / width;
      view.scrollTo(
        (place.x + layout.node.width / 2) * scale - view.clientWidth / 2,
        (place.y + layout.node.height / 2) * scale - view.clientHeight / 2,
      );
    }
  }

  function fittingZoom() {
    const { clientWidth = width, clientHeight = height } = scroller.current ?? {};
    return Math.min(1, (clientWidth - 1) / width, (clientHeight - 1) / height);
  }

  function zoomTo(wanted: number) {
    flushSync(() => setZoom(Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, wanted))));
    show(selected, "center");
  }

  function press(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const next = moveBy(event.key, selected, layout);
    if (next !== undefined) {
      onSelect(next);
      show(next, "nearest");
    } else if (["+", "=", "-"].includes(event.key)) {
      zoomTo(event.key === "-" ? zoom / ZOOM_STEP : zoom * ZOOM_STEP);
    } else {
      return;
    }
    event.preventDefault();
  }

  useImperativeHandle(ref, () => ({ centre: (index) => show(index, "center") }));
  const start = useEffectEvent(() => {
    if (fittingZoom() >= LEGIBLE_ZOOM) setZoom(fittingZoom());
    else show(selected, "center");
  });
  // eslint-disable-next-line react-hooks/set-state-in-effect -- The zoom follows from a measurement.
  useLayoutEffect(() => start(), [width, height]);

  return (
    <div className={classes(styles.frame, layout.arrangement === "outline" && styles.outline)}>
      <div
        ref={scroller}
        role="tree"
        tabIndex={0}
        aria-label="Plan"
        aria-activedescendant={id + String(selected)}
        aria-describedby={id}
        className={styles.scroller}
        onKeyDown={press}
        onPointerMove={({ currentTarget, pointerType, buttons, movementX, movementY }) => {
          const dragged = pointerType === "mouse" && buttons === 1;
          if (dragged && currentTarget.matches(":active")) {
            currentTarget.scrollBy(-movementX, -movementY);
          }
        }}
      >
        <div className={styles.extent} style={{ width: width * zoom, height: height * zoom }}>
          <div className={styles.canvas} style={{ width, height, scale: String(zoom) }}>
            <svg width={width} height={height} className={styles.edges} aria-hidden>
              <marker id={`${id}tip`} viewBox="0 0 8 8" refX={7} refY={4} orient="auto">
                <path d="M0 0 8 4 0 8z" />
              </marker>
              {layout.edges.map((path, index) => (
                <path key={index} d={path} markerEnd={`url(#${id}tip)`} />
              ))}
            </svg>
            {nodes.map((node, index) => {
              const { x, y, depth = 0 } = places[index] ?? {};
              return (
                <div
                  key={index}
                  id={id + String(index)}
                  role="treeitem"
                  aria-level={depth + 1}
                  aria-selected={index === selected}
                  title={node.name}
                  className={classes(styles.node, modeStyles[node.mode])}
                  style={{ left: x, top: y, ...layout.node }}
                  onPointerDown={() => onSelect(index)}
                >
                  <div className={styles.name}>{node.name}</div>
                  <div className={styles.detail}>
                    <ModeTag mode={node.mode} /> {node.reasons[0] ?? node.detail}
                  </div>
                </div>
              );
            })}
          </div>
        </div>
      </div>
      <p id={id} className="visually-hidden">
        The arrow keys follow the drawing. Plus and minus zoom.
      </p>
      <div className={styles.tools}>
        <IconButton
          size="small"
          icon={ZoomOut}
          label="Zoom out"
          onClick={() => zoomTo(zoom / ZOOM_STEP)}
        />
        <IconButton
          size="small"
          icon={ZoomIn}
          label="Zoom in"
          onClick={() => zoomTo(zoom * ZOOM_STEP)}
        />
        <IconButton
          size="small"
          icon={Maximize}
          label={zoom === 1 ? "Fit the plan" : "Show at full size"}
          onClick={() => zoomTo(zoom === 1 ? fittingZoom() : 1)}
        />
      </div>
      <Minimap scroller={scroller} nodes={nodes} layout={layout} zoom={zoom} />
    </div>
  );
}
