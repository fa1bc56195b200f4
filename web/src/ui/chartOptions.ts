import uPlot from "uplot";

import { formatClock, formatCompact, formatTime } from "../lib/format";

export type ChartAxis =
  /** Ascending. Times are in milliseconds since the epoch. */
  | { type: "time" | "number"; values: readonly number[] }
  | { type: "category"; values: readonly string[] };

export interface ChartSeries {
  label: string;
  /** One for each value of the axis. Null leaves a gap. */
  values: readonly (number | null)[];
  /** Which of the `--chart-N` colours. By default, each series takes the next. */
  color?: 1 | 2 | 3 | 4 | 5 | 6;
}

export interface ChartSpec {
  kind: "line" | "area" | "bar";
  x: ChartAxis;
  series: readonly ChartSeries[];
  format?: (value: number) => string;
  /** What the values count, so that the ticks fall on round amounts of it. */
  unit?: "whole" | "bytes";
  /** Lets a line's axis leave out zero. Bars and areas would mislead without it. */
  fitted?: boolean;
}

const GROUP_WIDTH = 0.72;
// In pixels. Categories go without a label only if they have less room than this.
const MIN_LABEL_WIDTH = 40;
const CHARACTER_WIDTH = 6.5;
const STEPS = {
  whole: Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((m) => m * 10 ** power)).flat(),
  bytes: Array.from({ length: 52 }, (_, power) => 2 ** power),
};

export function colorOf(series: ChartSeries, position: number): string {
  return `--chart-${series.color ?? (position % 6) + 1}`;
}

export function labelAt(x: ChartAxis, index: number): string {
  const value = x.values[index] ?? "";
  return x.type === "time" && typeof value === "number" ? formatTime(value) : String(value);
}

export function plotData({ x, series }: Pick<ChartSpec, "x" | "series">): uPlot.AlignedData {
  const positions = x.type === "category" ? x.values.map((_, index) => index) : [...x.values];
  return [positions, ...series.map((each) => [...each.values])];
}

function shorten(label: string, width: number): string {
  const room = Math.floor(width / CHARACTER_WIDTH);
  return label.length > room ? `${label.slice(0, room - 1)}…` : label;
}

function widest(labels: readonly string[]): number {
  return CHARACTER_WIDTH * labels.reduce((most, label) => Math.max(most, label.length), 1);
}

/** The least distance between two positions, which the bars of one position share. */
function slotWidth(plot: uPlot): number {
  let least = Infinity;
  let previous = -Infinity;
  for (const position of plot.data[0]) {
    if (position > previous) least = Math.min(least, position - previous);
    previous = position;
  }
  return Number.isFinite(least) ? least : 1;
}

function groupedBars(position: number, count: number): uPlot.Series.PathBuilder | undefined {
  const width = (plot: uPlot) => (slotWidth(plot) * GROUP_WIDTH) / count;
  const starts = (plot: uPlot) => {
    const offset = (position - count / 2) * width(plot);
    return Array.from(plot.data[0], (centre) => centre + offset);
  };
  // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- It has no value.
  const unit: uPlot.Series.BarsPathBuilderFacetUnit = 1; // In units of the scale.
  return uPlot.paths.bars?.({
    disp: { x0: { unit, values: starts }, size: { unit, values: (plot) => [width(plot)] } },
  });
}

/** A value between two gaps is part of no line, so it is drawn as a point even in a dense chart. */
function lonePoints(plot: uPlot, series: number, allShown: boolean): number[] | null {
  if (allShown) return null;
  const values = Array.from(plot.data[series] ?? []);
  return [...values.keys()].filter(
    (at) => values[at] != null && values[at - 1] == null && values[at + 1] == null,
  );
}

function xTicks(spec: () => ChartSpec): uPlot.Axis {
  const labels = () => spec().x.values.map(String);
  switch (spec().x.type) {
    case "category":
      return {
        incrs: STEPS.whole,
        space: () => Math.min(widest(labels()), MIN_LABEL_WIDTH) + 4,
        values: (_plot, ticks, _axis, space) =>
          ticks.map((tick) => shorten(String(spec().x.values[tick] ?? ""), space - 2)),
      };
    case "time":
      return {
        space: 84,
        values: (plot, ticks, _axis, _space, step) => {
          const { min = 0, max = 0 } = plot.scales.x ?? {};
          if (step >= 86_400_000) return ticks.map((tick) => formatTime(tick).slice(0, 10));
          if (max - min > 86_400_000) return ticks.map((tick) => formatTime(tick).slice(5, 16));
          return ticks.map((tick) => formatClock(tick).slice(0, step < 60_000 ? 8 : 5));
        },
      };
    case "number":
      return { space: 72, values: (_, ticks) => ticks.map(String) };
  }
}

/** `spec` is asked again at each drawing. `style` resolves the tokens, which a canvas cannot. */
export function chartOptions(
  spec: () => ChartSpec,
  style: CSSStyleDeclaration,
  onPoint: (index: number | null) => void,
): Omit<uPlot.Options, "width" | "height"> {
  const { kind, x, series, unit } = spec();
  const token = (name: string) => style.getPropertyValue(name);
  const axis: uPlot.Axis = {
    stroke: token("--text-muted"),
    font: `11px ${style.fontFamily}`,
    ticks: { show: false },
  };
  return {
    ms: 1,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      drag: { x: false, y: false },
      points: kind === "bar" ? { show: false } : { size: 7 },
    },
    hooks: { setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)] },
    scales: {
      x: {
        time: x.type === "time",
        range: (plot, min, max) => {
          const padded = kind === "bar" || x.type === "category" || min === max;
          const margin = padded ? slotWidth(plot) / 2 : 0;
          return [min - margin, max + margin];
        },
      },
      y: {
        range: (_, min, max) => {
          if (kind === "line" && spec().fitted && min < max) {
            return uPlot.rangeNum(min, max, 0.1, true);
          }
          const [low, high] = [Math.min(0, min), Math.max(0, max)];
          return low === high ? [0, 1] : [low * 1.08, high * 1.08];
        },
      },
    },
    axes: [
      { ...axis, ...xTicks(spec), size: 24, grid: { show: false } },
      {
        ...axis,
        space: 28,
        ...(unit && { incrs: STEPS[unit] }),
        grid: { stroke: token("--border"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => (spec().format ?? formatCompact)(tick)),
        size: (_, labels: string[] | null) => Math.max(32, widest(labels ?? []) + 12),
      },
    ],
    series: [
      {},
      ...series.map((each, position): uPlot.Series => {
        const color = token(colorOf(each, position));
        return kind === "bar"
          ? {
              fill: color,
              width: 0,
              paths: groupedBars(position, series.length),
              points: { show: false },
            }
          : {
              stroke: color,
              width: 1.5,
              fill: kind === "area" ? `${color}1f` : undefined,
              points: { size: 4, fill: color, space: 48, filter: lonePoints },
            };
      }),
    ],
  };
}
