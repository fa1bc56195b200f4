import { CircleAlert, Inbox, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { classes } from "../lib/classes";
import { Spinner } from "./Spinner";
import styles from "./States.module.css";

interface EmptyStateProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** Fills the place of content that is not there, and says why or what to do. */
export function EmptyState({ icon: Icon = Inbox, title, action, children }: EmptyStateProps) {
  return (
    <div className={styles.state}>
      <span className={styles.icon}>
        <Icon size={18} aria-hidden />
      </span>
      <p className={styles.title}>{title}</p>
      {children && <p className={styles.text}>{children}</p>}
      {action && <div className={styles.action}>{action}</div>}
    </div>
  );
}

export function LoadingState({ label = "Loading…" }: { label?: string }) {
  return (
    <div className={classes(styles.state, styles.loading)} role="status">
      <Spinner />
      {label}
    </div>
  );
}

const ICONS = { info: Info, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone: keyof typeof ICONS;
  title?: string;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A message beside content. Its line breaks are kept. */
export function Notice({ tone, title, action, className, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div
      className={classes(styles.notice, styles[tone], className)}
      role={tone === "danger" ? "alert" : "status"}
    >
      <Icon size={15} aria-hidden />
      <div className={styles.message}>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}
