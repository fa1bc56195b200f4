import "uplot/dist/uPlot.min.css";

import { type CSSProperties, useEffect, useEffectEvent, useRef, useState } from "react";
import uPlot from "uplot";

import { classes } from "../lib/classes";
import { formatCompact } from "../lib/format";
import { useTheme } from "../lib/theme";
import styles from "./Chart.module.css";
import { type ChartSpec, chartOptions, colorOf, labelAt, plotData } from "./chartOptions";

interface ChartProps extends ChartSpec {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  /** The legend shows the last values while the pointer is elsewhere. */
  live?: boolean;
  className?: string;
}

/** Lines, areas or grouped bars, with a legend that reads out values. It fills a flex column. */
export function Chart({ label, live = false, className, ...spec }: ChartProps) {
  const { kind, x, series, format = formatCompact } = spec;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const theme = useTheme();
  const current = useEffectEvent(() => spec);
  // The plot is built again only when one of these changes; new values are just redrawn.
  const shape = JSON.stringify([theme, kind, x.type, series.map(colorOf)]);

  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    const options = chartOptions(() => current(), getComputedStyle(element), setPointed);
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const chart = new uPlot({ ...options, ...size() }, plotData(current()), element);
    const observer = new ResizeObserver(() => chart.setSize(size()));
    observer.observe(element);
    plot.current = chart;
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [shape]);

  useEffect(() => plot.current?.setData(plotData({ x, series })), [x, series]);

  const index = pointed ?? (live ? x.values.length - 1 : null);
  return (
    <div className={classes(styles.chart, className)}>
      <div className={styles.legend}>
        {series.map((each, position) => {
          const value = index === null ? null : each.values[index];
          const color = { "--color": `var(${colorOf(each, position)})` } as CSSProperties;
          return (
            <span key={position} className={styles.series} style={color}>
              {each.label}
              {value != null && <b>{format(value)}</b>}
            </span>
          );
        })}
        {pointed !== null && <span className={styles.pointed}>{labelAt(x, pointed)}</span>}
      </div>
      <div ref={holder} role="img" aria-label={label} className={styles.plot} />
    </div>
  );
}
