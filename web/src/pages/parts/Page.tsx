import { ChevronRight } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Link } from "react-router";

import { classes } from "../../lib/classes";
import styles from "./Page.module.css";

export interface PageProps {
  title: string;
  /** The list that this page is an item of. */
  parent?: { title: string; path: string };
  /** Follows the title: a description, or a state. */
  note?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, note, actions, children }: PageProps) {
  return (
    <div className={styles.page}>
      <title>{[title, parent?.title, "Foxtail"].filter(Boolean).join(" · ")}</title>
      <div className={styles.head}>
        {parent && (
          <>
            <Link to={parent.path}>{parent.title}</Link>
            <ChevronRight size={14} className="muted" aria-hidden />
          </>
        )}
        <h1>{title}</h1>
        <div className={styles.note}>{note}</div>
        {actions}
      </div>
      <div className={styles.body}>{children}</div>
    </div>
  );
}

interface CardProps {
  title: string;
  actions?: ReactNode;
  className?: string;
  /** Reaches the card's edges. */
  children: ReactNode;
}

export function Card({ title, actions, className, children }: CardProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className={classes(styles.card, className)}>
      <div className={styles.cardHead}>
        <h2 id={id}>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** Content, with narrower facts beside it where there is room. */
export function WithAside({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.columns}>
      <div>{children}</div>
      <div>{aside}</div>
    </div>
  );
}
