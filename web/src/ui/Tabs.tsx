import { type KeyboardEvent, type ReactNode, useId } from "react";

import { classes } from "../lib/classes";
import styles from "./Tabs.module.css";

export interface Tab<T extends string> {
  id: T;
  label: ReactNode;
}

interface TabsProps<T extends string> {
  label: string;
  tabs: readonly Tab<T>[];
  selected: T;
  onSelect: (id: T) => void;
  /** Shown at the end of the row of tabs. */
  actions?: ReactNode;
  className?: string;
  /** The selected tab's content. Its panel is a flex column that takes the height left. */
  children: ReactNode;
}

export function Tabs<T extends string>(props: TabsProps<T>) {
  const { label, tabs, selected, onSelect, actions, className, children } = props;
  const id = useId();

  function move(event: KeyboardEvent, from: number) {
    const targets: Record<string, number> = {
      ArrowLeft: from - 1,
      ArrowRight: (from + 1) % tabs.length,
      Home: 0,
      End: -1,
    };
    const target = targets[event.key];
    const tab = target === undefined ? undefined : tabs.at(target);
    if (!tab) return;
    event.preventDefault();
    onSelect(tab.id);
    document.getElementById(id + tab.id)?.focus();
  }

  return (
    <div className={classes(styles.tabs, className)}>
      <div className={styles.bar}>
        <div role="tablist" aria-label={label} className={styles.list}>
          {tabs.map((tab, index) => (
            <button
              key={tab.id}
              id={id + tab.id}
              type="button"
              role="tab"
              aria-selected={tab.id === selected}
              aria-controls={id}
              tabIndex={tab.id === selected ? 0 : -1}
              onClick={() => onSelect(tab.id)}
              onKeyDown={(event) => move(event, index)}
            >
              {tab.label}
            </button>
          ))}
        </div>
        {actions && <div className={styles.actions}>{actions}</div>}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={id + selected} className={styles.panel}>
        {children}
      </div>
    </div>
  );
}
