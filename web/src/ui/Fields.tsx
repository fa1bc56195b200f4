import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, useId } from "react";

import { classes } from "../lib/classes";
import styles from "./Fields.module.css";

export interface Option<T extends string> {
  value: T;
  label: string;
}

interface SelectProps<T extends string> extends Omit<
  ComponentProps<"select">,
  "value" | "onChange"
> {
  label: string;
  /** Leaves the label to screen readers. */
  hideLabel?: boolean;
  value: T;
  options: readonly Option<T>[];
  onChange: (value: T) => void;
}

export function Select<T extends string>({
  label,
  hideLabel = false,
  options,
  onChange,
  className,
  ...rest
}: SelectProps<T>) {
  const id = useId();
  return (
    <span className={classes(styles.inline, className)}>
      <label htmlFor={id} className={hideLabel ? "visually-hidden" : "muted"}>
        {label}
      </label>
      <span className={styles.select}>
        <select id={id} onChange={(event) => onChange(event.target.value as T)} {...rest}>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
        <ChevronDown size={14} aria-hidden />
      </span>
    </span>
  );
}

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  disabled?: boolean;
  title?: string;
}

export function Switch({ label, onChange, title, ...rest }: SwitchProps) {
  return (
    <label className={classes(styles.inline, styles.switch)} title={title}>
      <input
        type="checkbox"
        role="switch"
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      {label}
    </label>
  );
}

interface InputProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  onChange: (value: string) => void;
}

/** A field of a form, with its label above it. */
export function TextField({ label, onChange, className, ...rest }: InputProps) {
  return (
    <label className={classes(styles.stacked, className)}>
      {label}
      <input onChange={(event) => onChange(event.target.value)} {...rest} />
    </label>
  );
}

export function SearchField({ label, onChange, className, ...rest }: InputProps) {
  return (
    <span className={classes(styles.search, className)}>
      <Search size={14} aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
    </span>
  );
}
