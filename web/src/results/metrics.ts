// The grid's sizes, in pixels. Its text is monospaced, so widths follow from lengths.

import type { Cell, Column, Row } from "./result";

export const ROW_HEIGHT = 26;
export const HEADER_HEIGHT = 42;

const CHARACTER_WIDTH = 7.3;
const PADDING = 22;
const SORT_MARK_WIDTH = 16;
const MIN_WIDTH = 56;
const MAX_WIDTH = 1600;
const MAX_FITTED_WIDTH = 360;
const SAMPLED_ROWS = 200;
// More than the widest column shows.
const MAX_SHOWN_CHARACTERS = 250;

export function clampWidth(width: number): number {
  return Math.round(Math.max(MIN_WIDTH, Math.min(MAX_WIDTH, width)));
}

/** The width that shows the column's header and these rows' values, up to `limit`. */
export function fitWidth(column: Column, cells: readonly Cell[], limit = MAX_WIDTH): number {
  const longest = cells.reduce((most, cell) => Math.max(most, (cell ?? "NULL").length), 0);
  const header = Math.max(column.name.length, Math.min(column.type.length, 20));
  const width = Math.max(longest * CHARACTER_WIDTH, header * CHARACTER_WIDTH + SORT_MARK_WIDTH);
  return clampWidth(Math.min(limit, width + PADDING));
}

/** Judged from a sample that is spread over the rows, since values often grow down a column. */
export function fittedWidths(columns: readonly Column[], rows: readonly Row[]): number[] {
  const step = Math.ceil(rows.length / SAMPLED_ROWS);
  const sample = rows.filter((_, index) => index % step === 0 || index === rows.length - 1);
  return columns.map((column, at) => {
    const cells = sample.map((row) => row[at] ?? null);
    return fitWidth(column, cells, MAX_FITTED_WIDTH);
  });
}

/** False if in doubt. Clipping a cell that needs none would slow the painting down. */
export function fits(text: string, width: number): boolean {
  return text.length * CHARACTER_WIDTH + PADDING < width + 1 && /^[ -~]*$/.test(text);
}

export function rowNumberWidth(rowCount: number): number {
  return Math.ceil(Math.max(2, String(rowCount).length) * CHARACTER_WIDTH + PADDING);
}

/** The start of a value, on one line. */
export function preview(text: string): string {
  const start = text.slice(0, MAX_SHOWN_CHARACTERS).replace(/\r\n?|\n/g, "↵");
  return start.replaceAll("\t", "⇥") + (text.length > MAX_SHOWN_CHARACTERS ? "…" : "");
}
