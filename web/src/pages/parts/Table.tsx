import { ArrowDown } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";

import { classes } from "../../lib/classes";
import styles from "./Table.module.css";

export interface Column<T> {
  title: string;
  cell: (item: T) => ReactNode;
  /** In rem. Columns without one share what is left. */
  width?: number;
  numeric?: boolean;
  /** Its title is left to screen readers. */
  actions?: boolean;
  /** The gateway's name for sorting by it, highest first. Empty for the list's usual order. */
  order?: string;
}

export interface TableProps<T> {
  label: string;
  /** The first holds what opens the item, if anything does: a click on the row presses that. */
  columns: readonly (Column<T> | false)[];
  items: readonly T[];
  keyOf: (item: T) => string;
  order?: string;
  onOrder?: (order: string) => void;
}

const FLEXIBLE_WIDTH = 10;

function openRow(event: MouseEvent<HTMLTableRowElement>) {
  const { currentTarget: row, target, ctrlKey, metaKey, shiftKey } = event;
  // React also brings clicks here from a dialog that a cell has opened.
  if (!(target instanceof Element) || !row.contains(target) || target.closest("a, button")) return;
  if (getSelection()?.isCollapsed === false) return;
  const click = new window.MouseEvent("click", {
    bubbles: true,
    cancelable: true,
    ctrlKey,
    metaKey,
    shiftKey,
  });
  row.cells[0]?.querySelector("a, button")?.dispatchEvent(click);
}

export function Table<T>({ label, items, keyOf, order, onOrder, ...props }: TableProps<T>) {
  const columns = props.columns.filter((column) => column !== false);
  const least = columns.reduce((sum, column) => sum + (column.width ?? FLEXIBLE_WIDTH), 0);
  const classOf = (column: Column<T>) =>
    classes(column.numeric && styles.numeric, column.actions && styles.actions);

  return (
    <div className={styles.scroller}>
      <table aria-label={label} className={styles.table} style={{ minWidth: `${least}rem` }}>
        <thead>
          <tr>
            {columns.map((column) => {
              const { title, width, order: own } = column;
              const sorted = own !== undefined && own === order;
              return (
                <th
                  key={title}
                  scope="col"
                  aria-sort={sorted ? "descending" : undefined}
                  className={classOf(column)}
                  style={{ width: width && `${width}rem` }}
                >
                  {onOrder && own !== undefined ? (
                    <button type="button" onClick={() => onOrder(sorted ? "" : own)}>
                      {title}
                      <ArrowDown size={12} aria-hidden />
                    </button>
                  ) : (
                    <span className={classes(column.actions && "visually-hidden")}>{title}</span>
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)} onClick={openRow}>
              {columns.map((column) => (
                <td key={column.title} className={classOf(column)}>
                  {column.cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
