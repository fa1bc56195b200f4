import { useVirtualizer, defaultRangeExtractor } from "@tanstack/react-virtual";
import { ChevronRight, Columns2, Database, Eye, Table2, TextCursorInput } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useId, useRef, useState } from "react";

import { classes } from "../../lib/classes";
import styles from "./Catalog.module.css";
import type { Path, TreeRow } from "./treeRows";

const ROW_HEIGHT = 26;
const ICONS = { database: Database, table: Table2, view: Eye, column: Columns2 };

interface CatalogTreeProps {
  rows: readonly TreeRow[];
  current: string | undefined;
  onExpand: (path: Path, expanded: boolean) => void;
  onInsert: (sql: string) => void;
}

/** Draws only the rows in view. The focus stays on the tree itself, which is one tab stop. */
export function CatalogTree({ rows, current, onExpand, onInsert }: CatalogTreeProps) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [activeKey, setActiveKey] = useState<string>();
  const active = Math.max(
    0,
    rows.findIndex((row) => row.key === activeKey),
  );
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    // A screen reader follows the active row, which must therefore stay.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
  });

  function go(index: number) {
    const row = rows[index];
    if (!row) return;
    setActiveKey(row.key);
    list.scrollToIndex(index);
  }

  function press(event: KeyboardEvent) {
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const toggle = () => row.path && onExpand(row.path, !row.expanded);
    const parent = () => rows.findLastIndex((other, at) => at < active && other.level < row.level);
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => go(active + 1),
      ArrowUp: () => go(active - 1),
      ArrowRight: () => (row.expanded ? go(active + 1) : toggle()),
      ArrowLeft: () => (row.expanded ? toggle() : go(parent())),
      Home: () => go(0),
      End: () => go(rows.length - 1),
      " ": toggle,
      Enter: () => row.sql && onInsert(row.sql),
    };
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  function click({ target, detail }: MouseEvent) {
    const element = target as Element;
    const row = rows[Number(element.closest("[data-index]")?.getAttribute("data-index") ?? -1)];
    if (!row) return;
    setActiveKey(row.key);
    const onButton = element.closest("[data-insert]") !== null;
    if (row.sql && detail === (onButton ? 1 : 2)) onInsert(row.sql);
    if (row.path && !onButton) onExpand(row.path, !row.expanded);
  }

  return (
    <div
      ref={scroller}
      role="tree"
      tabIndex={0}
      aria-label="Catalog"
      aria-activedescendant={id + String(active)}
      className={styles.tree}
      onKeyDown={press}
      onClick={click}
    >
      <div className={styles.rows} style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          const Icon = row.kind === "note" || row.kind === "error" ? undefined : ICONS[row.kind];
          return (
            <div
              key={row.key}
              id={id + String(index)}
              data-index={index}
              role="treeitem"
              aria-level={row.level}
              aria-posinset={row.position}
              aria-setsize={row.siblings}
              aria-expanded={row.expanded}
              aria-selected={index === active}
              aria-current={row.kind === "database" && row.label === current}
              title={[row.label, row.type, row.comment].filter(Boolean).join("\n")}
              className={classes(styles.row, styles[row.kind])}
              style={{ top: start, height: ROW_HEIGHT, paddingLeft: row.level * 12 - 8 }}
            >
              <ChevronRight size={12} className={styles.twisty} aria-hidden />
              {Icon && <Icon size={13} aria-hidden />}
              <span className={styles.label}>{row.label}</span>
              {row.type && <span className={styles.type}>{row.type}</span>}
              {row.sql && (
                <span data-insert aria-hidden title="Insert the name" className={styles.insert}>
                  <TextCursorInput size={14} />
                </span>
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}
