import { type ComponentProps, useId } from "react";

import type { Series } from "../../api";
import { formatDuration } from "../../lib/format";
import { Chart } from "../../ui";
import styles from "./Charts.module.css";

type Measure = Exclude<keyof Series, "stepMillis" | "times">;

interface Panel extends Pick<ComponentProps<typeof Chart>, "kind" | "format" | "unit"> {
  title: string;
  lines: { label: string; measure: Measure; color: 1 | 2 | 3 | 4 | 5 }[];
}

const PANELS: Panel[] = [
  {
    title: "Statements per second",
    kind: "area",
    lines: [
      { label: "All", measure: "statementsPerSecond", color: 2 },
      { label: "Failed", measure: "failuresPerSecond", color: 5 },
    ],
  },
  {
    title: "Latency",
    kind: "line",
    format: formatDuration,
    unit: "whole",
    lines: [
      { label: "Median", measure: "latencyP50Millis", color: 2 },
      { label: "95th percentile", measure: "latencyP95Millis", color: 1 },
    ],
  },
  {
    title: "Sessions and engines",
    kind: "area",
    unit: "whole",
    lines: [
      { label: "Sessions", measure: "sessions", color: 2 },
      { label: "Engines", measure: "engines", color: 3 },
    ],
  },
  {
    title: "Work in hand",
    kind: "area",
    unit: "whole",
    lines: [
      { label: "Running operations", measure: "runningOperations", color: 2 },
      { label: "Queued batches", measure: "queuedBatches", color: 1 },
    ],
  },
];

export function Charts({ series, periodMillis }: { series: Series; periodMillis: number }) {
  const id = useId();
  // By the gateway's clock, which the browser's need not agree with.
  const start = (series.times.at(-1) ?? 0) - periodMillis;
  const first = series.times.findIndex((time) => time >= start);
  return (
    <div className={styles.panels}>
      {PANELS.map(({ title, lines, ...look }, index) => (
        <section key={title} aria-labelledby={id + String(index)} className={styles.panel}>
          <h2 id={id + String(index)}>{title}</h2>
          {series.times.length < 2 ? (
            <p>Waiting for the first samples…</p>
          ) : (
            <Chart
              {...look}
              live
              label={`${title}, over time`}
              x={{ type: "time", values: series.times.slice(first) }}
              series={lines.map(({ measure, ...line }) => ({
                ...line,
                values: series[measure].slice(first),
              }))}
            />
          )}
        </section>
      ))}
    </div>
  );
}
