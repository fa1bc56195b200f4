import { ArrowDown, ArrowUp } from "lucide-react";
import { useRef } from "react";

import { classes } from "../lib/classes";
import type { PlacedColumn } from "./GridRow";
import styles from "./ResultGrid.module.css";
import type { Sort } from "./sort";

interface GridHeaderProps {
  columns: readonly PlacedColumn[];
  sort: Sort | undefined;
  /** The cursor's column; -1 if it is in another row. */
  cursor: number;
  cursorId: string;
  onResize: (column: number, width: number) => void;
  onFit: (column: number) => void;
}

export function GridHeader({ columns, sort, cursor, cursorId, onResize, onFit }: GridHeaderProps) {
  return (
    <div role="row" aria-rowindex={1} className={styles.header}>
      <div role="columnheader" aria-colindex={1} className={styles.number}>
        <span className="visually-hidden">Row</span>
      </div>
      {columns.map((column) => {
        const direction = sort?.column === column.index ? sort.direction : undefined;
        const Mark = direction === "ascending" ? ArrowUp : ArrowDown;
        return (
          <div
            key={column.index}
            id={column.index === cursor ? cursorId : undefined}
            role="columnheader"
            aria-colindex={column.index + 2}
            aria-sort={direction}
            title={`${column.name}\n${column.type}`}
            className={classes(
              styles.heading,
              column.numeric && styles.numeric,
              column.index === cursor && styles.cursor,
            )}
            style={{ marginLeft: column.gap, width: column.width }}
          >
            <div className={styles.name}>
              <span>{column.name}</span>
              {direction && <Mark size={12} aria-hidden />}
            </div>
            <div className={styles.type}>{column.type}</div>
            <Resizer
              width={column.width}
              onResize={(width) => onResize(column.index, width)}
              onFit={() => onFit(column.index)}
            />
          </div>
        );
      })}
    </div>
  );
}

interface ResizerProps {
  width: number;
  onResize: (width: number) => void;
  onFit: () => void;
}

// For a pointer only: the grid has keys for this.
function Resizer({ width, onResize, onFit }: ResizerProps) {
  const leftEdge = useRef(0);
  return (
    <div
      aria-hidden
      className={styles.resizer}
      onPointerDown={(event) => {
        leftEdge.current = event.clientX - width;
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX }) => {
        if (currentTarget.hasPointerCapture(pointerId)) onResize(clientX - leftEdge.current);
      }}
      onClick={(event) => event.stopPropagation()}
      onDoubleClick={onFit}
    />
  );
}
