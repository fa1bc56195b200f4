import { type PointerEvent, type RefObject, useEffect, useMemo, useState } from "react";

import type { PlanNode } from "../api";
import styles from "./Drawing.module.css";
import type { Layout } from "./layout";
import modeStyles from "./modes.module.css";

// With more than this part of a plan in view, a map would only be in the way.
const MOSTLY_VISIBLE = 0.4;

interface MinimapProps {
  scroller: RefObject<HTMLElement | null>;
  nodes: readonly PlanNode[];
  layout: Layout;
  zoom: number;
}

/** The whole of a large plan in its colours, and the part that is in view. For a pointer only. */
export function Minimap({ scroller, nodes, layout, zoom }: MinimapProps) {
  const { places, node, width, height } = layout;
  const [view, setView] = useState({ x: 0, y: 0, width, height });

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () =>
      setView({
        x: element.scrollLeft / zoom,
        y: element.scrollTop / zoom,
        width: Math.min(width, element.clientWidth / zoom),
        height: Math.min(height, element.clientHeight / zoom),
      });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [scroller, zoom, width, height]);

  const marks = useMemo(
    () =>
      places.map(({ x, y }, index) => (
        <rect
          key={index}
          className={modeStyles[nodes[index]?.mode ?? "plain"]}
          {...{ x, y, ...node }}
        />
      )),
    [places, node, nodes],
  );

  function jump({ currentTarget, clientX, clientY, buttons }: PointerEvent) {
    if (buttons !== 1) return;
    const box = currentTarget.getBoundingClientRect();
    scroller.current?.scrollTo(
      (((clientX - box.left) / box.width) * width - view.width / 2) * zoom,
      (((clientY - box.top) / box.height) * height - view.height / 2) * zoom,
    );
  }

  if (view.width * view.height > MOSTLY_VISIBLE * width * height) return null;
  return (
    <svg
      aria-hidden
      viewBox={`0 0 ${width} ${height}`}
      preserveAspectRatio="none"
      className={styles.minimap}
      style={{
        width: Math.min(144, width / 16),
        height: `min(50%, ${Math.min(200, height / 12)}px)`,
      }}
      onPointerDown={jump}
      onPointerMove={jump}
    >
      {marks}
      <rect className={styles.inView} {...view} />
    </svg>
  );
}
