import { classes } from "../lib/classes";
import styles from "./ProgressBar.module.css";

interface ProgressBarProps {
  label: string;
  /** From 0 to 1, or nothing if it is not known. */
  fraction?: number | null;
  className?: string;
}

export function ProgressBar({ label, fraction, className }: ProgressBarProps) {
  const percent = fraction == null ? undefined : Math.round(100 * Math.min(1, fraction));
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className={classes(styles.track, className)}
    >
      <div style={percent === undefined ? undefined : { width: `${percent}%` }} />
    </div>
  );
}
