import { memo, useEffect, useId, useRef } from "react";

import type { Step } from "../work/run";
import styles from "./Output.module.css";
import { StepIcon, summaryOf } from "./summary";

interface StepListProps {
  steps: readonly Step[];
  shown: number;
  onPick: (index: number) => void;
}

/** The statements of a script, of which one's output is shown. */
export function StepList({ steps, shown, onPick }: StepListProps) {
  const name = useId();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.children[shown]?.scrollIntoView({ block: "nearest" });
  }, [shown]);
  return (
    <div ref={list} role="radiogroup" aria-label="Statements" className={styles.steps}>
      {steps.map((step, index) => (
        <Item key={index} checked={index === shown} {...{ name, step, index, onPick }} />
      ))}
    </div>
  );
}

interface ItemProps extends Pick<StepListProps, "onPick"> {
  name: string;
  step: Step;
  index: number;
  checked: boolean;
}

const Item = memo(function Item({ name, step, index, checked, onPick }: ItemProps) {
  return (
    <label>
      <input type="radio" name={name} checked={checked} onChange={() => onPick(index)} />
      <StepIcon step={step} />
      <code>{step.sql.slice(0, 100)}</code>
      <small>{summaryOf(step)}</small>
    </label>
  );
});
