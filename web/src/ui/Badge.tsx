import type { ReactNode } from "react";

import { classes } from "../lib/classes";
import styles from "./Badge.module.css";

export type Tone = "neutral" | "accent" | "info" | "success" | "warning" | "danger";

interface BadgeProps {
  tone?: Tone;
  /** Marks a state, as opposed to a label. */
  dot?: boolean;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", dot = false, title, children }: BadgeProps) {
  return (
    <span className={classes(styles.badge, styles[tone], dot && styles.dot)} title={title}>
      {children}
    </span>
  );
}
