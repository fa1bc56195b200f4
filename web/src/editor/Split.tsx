import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef, useState } from "react";

import { classes } from "../lib/classes";
import { readPreference, writePreference } from "../lib/preference";
import styles from "./Split.module.css";

const MIN_PERCENT = 10;
const MAX_PERCENT = 85;
const STEP_PERCENT = 3;

interface SplitProps {
  /** What the first part is. The browser remembers its size by this name. */
  name: string;
  direction: "row" | "column";
  initialPercent: number;
  children: [ReactNode, ReactNode];
}

/** Two parts with a line between them that the pointer and the arrow keys move. */
export function Split({ name, direction, initialPercent, children: [first, second] }: SplitProps) {
  const frame = useRef<HTMLDivElement>(null);
  const preference = `editor.size.${name}`;
  const [wanted, setWanted] = useState(() => Number(readPreference(preference)) || initialPercent);
  const percent = Math.max(MIN_PERCENT, Math.min(MAX_PERCENT, wanted));
  const across = direction === "row";

  function resize(to: number) {
    setWanted(to);
    writePreference(preference, String(to));
  }

  function drag({ currentTarget, pointerId, clientX, clientY }: PointerEvent) {
    const box = frame.current?.getBoundingClientRect();
    if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
    resize(100 * (across ? (clientX - box.left) / box.width : (clientY - box.top) / box.height));
  }

  function press(event: KeyboardEvent) {
    const way = (across ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(
      event.key,
    );
    if (way < 0 || event.altKey) return;
    event.preventDefault();
    resize(percent + (way === 0 ? -STEP_PERCENT : STEP_PERCENT));
  }

  return (
    <div ref={frame} className={classes(styles.split, styles[direction])}>
      <div className={styles.part} style={{ flex: `0 0 ${percent}%` }}>
        {first}
      </div>
      {/* eslint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- ARIA's window splitter. */}
      <div
        role="separator"
        // eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- The same.
        tabIndex={0}
        aria-label={`Size of the ${name}`}
        aria-orientation={across ? "vertical" : "horizontal"}
        aria-valuemin={MIN_PERCENT}
        aria-valuemax={MAX_PERCENT}
        aria-valuenow={Math.round(percent)}
        className={styles.line}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onKeyDown={press}
      />
      <div className={styles.part}>{second}</div>
    </div>
  );
}
