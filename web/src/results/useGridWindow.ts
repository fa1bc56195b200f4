import { type Range, defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { type RefObject, useCallback, useLayoutEffect, useMemo } from "react";

import type { PlacedColumn } from "./GridRow";
import { HEADER_HEIGHT, ROW_HEIGHT } from "./metrics";
import { type Column, isNumeric } from "./result";
import type { Position } from "./selection";

// A screen reader follows the cursor's cell, which must therefore stay when it is scrolled away.
function useRangeWith(kept: number) {
  return useCallback(
    (range: Range) => {
      const indexes = defaultRangeExtractor(range);
      if (kept < 0 || kept >= range.count || indexes.includes(kept)) return indexes;
      return [...indexes, kept].sort((a, b) => a - b);
    },
    [kept],
  );
}

interface GridShape {
  columns: readonly Column[];
  widths: readonly number[];
  rowCount: number;
  /** The width of the rows' numbers, which stay in place. */
  gutter: number;
  cursor: Position;
}

/** The part of a grid that is worth drawing. */
export function useGridWindow(
  scroller: RefObject<HTMLElement | null>,
  { columns, widths, rowCount, gutter, cursor }: GridShape,
) {
  const down = useVirtualizer({
    count: rowCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
    overscan: 8,
    rangeExtractor: useRangeWith(cursor.row),
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => widths[index] ?? 0,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 2,
    rangeExtractor: useRangeWith(cursor.column),
  });
  useLayoutEffect(() => across.measure(), [across, widths]);

  const items = across.getVirtualItems();
  const placed = useMemo(
    () =>
      items.flatMap(({ index, start, size }, at): PlacedColumn[] => {
        const column = columns[index];
        if (!column) return [];
        const gap = start - (items[at - 1]?.end ?? gutter);
        return [{ ...column, index, gap, width: size, numeric: isNumeric(column) }];
      }),
    [items, columns, gutter],
  );

  return {
    rows: down.getVirtualItems(),
    columns: placed,
    size: { width: across.getTotalSize(), height: down.getTotalSize() },
    reveal: ({ row, column }: Position) => {
      if (row >= 0) down.scrollToIndex(row);
      across.scrollToIndex(column);
    },
  };
}
