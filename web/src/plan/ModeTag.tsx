import type { PlanMode } from "../api";
import { classes } from "../lib/classes";
import { MODES } from "./modes";
import styles from "./modes.module.css";

/** A mode by its colour, its icon and its name. */
export function ModeTag({ mode }: { mode: PlanMode }) {
  const { icon: Icon, label } = MODES[mode];
  return (
    <span className={classes(styles.tag, styles[mode])}>
      <Icon size={12} aria-hidden />
      {label}
    </span>
  );
}
