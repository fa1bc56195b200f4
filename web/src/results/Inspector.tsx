import { X } from "lucide-react";

import { formatCount, plural } from "../lib/format";
import { CopyButton, IconButton } from "../ui";
import styles from "./Inspector.module.css";
import type { Cell, Column } from "./result";
import { toClipboardText } from "./spreadsheet";

// Laying out more would freeze the page.
const MAX_SHOWN_CHARACTERS = 200_000;

interface InspectorProps {
  column: Column;
  row: number;
  /** Undefined while the cursor is on the header. */
  value: Cell | undefined;
  onClose: () => void;
}

function describe(value: Cell): string {
  if (value === null) return "NULL (no value)";
  const length = plural(value.length, "character");
  if (value.length <= MAX_SHOWN_CHARACTERS) return length;
  return `the first ${formatCount(MAX_SHOWN_CHARACTERS)} of ${length}; copy it to get all`;
}

/** The whole value of the cursor's cell. */
export function Inspector({ column, row, value, onClose }: InspectorProps) {
  return (
    <div className={styles.inspector}>
      <div className={styles.title}>
        <strong>{column.name}</strong>
        {value != null && (
          <CopyButton label="Copy the value" text={toClipboardText([column], [[value]], false)} />
        )}
        <IconButton size="small" icon={X} label="Close the value" onClick={onClose} />
      </div>
      <p className={styles.facts}>
        {column.type}
        {value !== undefined && ` · row ${formatCount(row + 1)} · ${describe(value)}`}
      </p>
      <pre role="region" aria-label="Value" tabIndex={0} className={styles.value}>
        {value?.slice(0, MAX_SHOWN_CHARACTERS)}
      </pre>
    </div>
  );
}
