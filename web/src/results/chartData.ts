import { plural } from "../lib/format";
import type { ChartAxis } from "../ui";
import { type Column, type Result, isNumeric, isTemporal } from "./result";

export type ChartKind = "bar" | "line";

/** More bars than this could not be told apart. */
export const MAX_BARS = 100;

export interface ChartChoice {
  readonly kind: ChartKind;
  /** A column, or undefined for the row's number. */
  readonly x: number | undefined;
  readonly y: number;
}

/** A line over time, bars over categories, or undefined if no column holds numbers. */
export function defaultChoice({ columns, rows }: Result): ChartChoice | undefined {
  const y = columns.findLastIndex(isNumeric);
  if (y < 0) return undefined;
  const time = columns.findIndex(isTemporal);
  if (time >= 0) return { kind: "line", x: time, y };
  const category = columns.findIndex((column) => !isNumeric(column));
  if (category >= 0) return { kind: "bar", x: category, y };
  return { kind: rows.length > MAX_BARS / 4 ? "line" : "bar", x: y > 0 ? 0 : undefined, y };
}

export interface ChartData {
  readonly x: ChartAxis;
  /** Null where the value is NULL or not finite. */
  readonly y: readonly (number | null)[];
  /** What is left out. */
  readonly notes: readonly string[];
}

function axisFor(kind: ChartKind, column: Column | undefined): ChartAxis["type"] {
  if (kind === "bar") return "category";
  if (!column || isNumeric(column)) return "number";
  return isTemporal(column) ? "time" : "category";
}

// The text has no zone. Read in the browser's, which the chart draws in, it looks as in the grid.
function timeOf(text: string): number {
  return Date.parse(text.includes(" ") ? text.replace(" ", "T") : `${text}T00:00`);
}

export function chartData({ columns, rows }: Result, choice: ChartChoice): ChartData {
  const type = axisFor(choice.kind, choice.x === undefined ? undefined : columns[choice.x]);
  const shown = choice.kind === "bar" ? rows.slice(0, MAX_BARS) : rows;
  const points = shown
    .map((row, index) => {
      const label = choice.x === undefined ? String(index + 1) : (row[choice.x] ?? "NULL");
      const x = type === "category" ? index : type === "time" ? timeOf(label) : Number(label);
      const y = Number(row[choice.y] ?? NaN);
      return { label, x, y: Number.isFinite(y) ? y : null };
    })
    .filter((point) => Number.isFinite(point.x))
    .sort((a, b) => a.x - b.x);

  const notes = [];
  if (shown.length < rows.length) {
    notes.push(`Showing the first ${MAX_BARS} of ${plural(rows.length, "row")}.`);
  }
  const missing = shown.length - points.filter((point) => point.y !== null).length;
  if (missing > 0) notes.push(`Not drawn: ${plural(missing, "row")} with NULL or no finite value.`);
  return {
    x:
      type === "category"
        ? { type, values: points.map((point) => point.label) }
        : { type, values: points.map((point) => point.x) },
    y: points.map((point) => point.y),
    notes,
  };
}
