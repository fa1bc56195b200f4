import { X } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";

import { Button, SearchField, Select } from "../../ui";
import styles from "./List.module.css";
import type { ListState } from "./listState";
import { shortId } from "./values";

const TYPING_PAUSE_MILLIS = 250;

interface FilterProps {
  list: ListState;
  /** Its parameter in the URL. */
  name: string;
  label: string;
}

export function TextFilter({ list, name, label, narrow }: FilterProps & { narrow?: boolean }) {
  const applied = list.text(name) ?? "";
  const [typed, setTyped] = useState(applied);
  const [seen, setSeen] = useState(applied);
  if (seen !== applied) {
    setSeen(applied);
    if (typed.trim() !== applied) setTyped(applied);
  }

  const apply = useEffectEvent(() => list.set(name, typed.trim()));
  useEffect(() => {
    if (typed.trim() === applied) return;
    const timer = setTimeout(() => apply(), TYPING_PAUSE_MILLIS);
    return () => clearTimeout(timer);
  }, [typed, applied]);

  return (
    <SearchField
      label={label}
      className={narrow ? styles.narrowSearch : styles.search}
      maxLength={200}
      value={typed}
      onChange={setTyped}
    />
  );
}

interface ChoiceFilterProps extends FilterProps {
  choices: Record<string, string | { label: string }>;
}

export function ChoiceFilter({ list, name, label, choices }: ChoiceFilterProps) {
  const options = Object.entries(choices).map(([value, choice]) => ({
    value,
    label: typeof choice === "string" ? choice : choice.label,
  }));
  return (
    <Select
      label={label}
      hideLabel
      options={[{ value: "", label: `Any ${label.toLowerCase()}` }, ...options]}
      value={list.choice(name, Object.keys(choices)) ?? ""}
      onChange={(value) => list.set(name, value)}
    />
  );
}

/** A filter by id, which only a link sets, and which is shown so that it can be removed. */
export function IdFilter({ list, name, label }: FilterProps) {
  const id = list.text(name);
  if (id === undefined) return null;
  return (
    <Button title="Remove this filter" onClick={() => list.set(name, "")}>
      {label} <code>{shortId(id)}</code>
      <X size={14} aria-hidden />
    </Button>
  );
}
