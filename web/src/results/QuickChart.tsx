import { ChartColumn } from "lucide-react";
import { useMemo } from "react";

import { Chart, EmptyState, Select } from "../ui";
import { type ChartChoice, type ChartKind, chartData, defaultChoice } from "./chartData";
import styles from "./QuickChart.module.css";
import { type Result, distinctNames, isNumeric } from "./result";

const ROW_NUMBER = "row";
const KINDS = [
  { value: "bar", label: "Bar" },
  { value: "line", label: "Line" },
] as const;
const NUMBER = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 10 });

interface QuickChartProps {
  result: Result;
  /** Undefined until the user has chosen. */
  choice: ChartChoice | undefined;
  onChoose: (choice: ChartChoice) => void;
}

export function QuickChart({ result, choice, onChoose }: QuickChartProps) {
  const shown = useMemo(() => choice ?? defaultChoice(result), [choice, result]);
  if (!shown || result.rows.length === 0) {
    return (
      <EmptyState icon={ChartColumn} title="Nothing to chart">
        A chart needs rows with a column of numbers.
      </EmptyState>
    );
  }
  return <ChosenChart result={result} choice={shown} onChoose={onChoose} />;
}

function ChosenChart({ result, choice, onChoose }: QuickChartProps & { choice: ChartChoice }) {
  const names = distinctNames(result.columns);
  const options = names.map((label, index) => ({ value: String(index), label }));
  const xName = choice.x === undefined ? "row number" : (names[choice.x] ?? "");
  const yName = names[choice.y] ?? "";
  const data = useMemo(() => chartData(result, choice), [result, choice]);
  const series = useMemo(
    () => [{ label: result.columns[choice.y]?.name ?? "", values: data.y }],
    [result, choice, data],
  );

  return (
    <div className={styles.chart}>
      <div className={styles.controls}>
        <Select<ChartKind>
          label="Type"
          value={choice.kind}
          options={KINDS}
          onChange={(kind) => onChoose({ ...choice, kind })}
        />
        <Select
          label="X axis"
          value={String(choice.x ?? ROW_NUMBER)}
          options={[...options, { value: ROW_NUMBER, label: "Row number" }]}
          onChange={(x) => onChoose({ ...choice, x: x === ROW_NUMBER ? undefined : Number(x) })}
        />
        <Select
          label="Y axis"
          value={String(choice.y)}
          options={result.columns.flatMap((column, at) => (isNumeric(column) && options[at]) || [])}
          onChange={(y) => onChoose({ ...choice, y: Number(y) })}
        />
        <p role="status" className={styles.notes}>
          {data.notes.join(" ")}
        </p>
      </div>
      <Chart
        label={`${choice.kind === "bar" ? "Bar" : "Line"} chart of ${yName} by ${xName}`}
        kind={choice.kind}
        fitted={choice.kind === "line"}
        x={data.x}
        series={series}
        format={(value) => NUMBER.format(value)}
      />
    </div>
  );
}
