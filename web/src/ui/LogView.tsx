import { ArrowDownToLine, WrapText } from "lucide-react";
import { memo, useLayoutEffect, useRef, useState } from "react";

import { classes } from "../lib/classes";
import { plural } from "../lib/format";
import { IconButton } from "./Button";
import { CopyButton } from "./CopyButton";
import styles from "./LogView.module.css";

/** The most lines that a log shows: its last ones. */
export const MAX_LOG_LINES = 5000;

const ERROR = /\b(ERROR|FATAL)\b| (error|critical): |^(Caused by|Exception in thread)\b/;
const WARNING = /\bWARN(ING)?\b| warning: /;

const Line = memo(function Line({ text }: { text: string }) {
  const start = text.slice(0, 80);
  const tone = ERROR.test(start) ? styles.error : WARNING.test(start) ? styles.warning : undefined;
  return <div className={tone}>{text || "\n"}</div>;
});

interface LogViewProps {
  label: string;
  lines: readonly string[];
  /** How many earlier lines the caller has left out. */
  omitted?: number;
  empty?: string;
  className?: string;
}

/** Follows the end of a log until the reader scrolls away. It fills a flex column. */
export function LogView(props: LogViewProps) {
  const { label, lines, omitted = 0, empty = "Nothing has been logged.", className } = props;
  const ref = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const [wrap, setWrap] = useState(true);
  const shown = lines.slice(-MAX_LOG_LINES);
  const first = omitted + lines.length - shown.length;

  useLayoutEffect(() => {
    if (following) ref.current?.scrollTo({ top: ref.current.scrollHeight });
  }, [following, wrap, lines, lines.length]);

  return (
    <div className={classes(styles.frame, className)}>
      <div
        ref={ref}
        role="log"
        aria-label={label}
        aria-live="off"
        tabIndex={0}
        className={classes("mono", styles.lines, wrap && styles.wrap)}
        onScroll={({ currentTarget: log }) =>
          setFollowing(log.scrollHeight - log.scrollTop - log.clientHeight < 8)
        }
      >
        {first > 0 && <div className="muted">… {plural(first, "earlier line")}</div>}
        {shown.length === 0 && <div className="muted">{empty}</div>}
        {shown.map((text, index) => (
          <Line key={first + index} text={text} />
        ))}
      </div>
      {shown.length > 0 && (
        <div className={styles.tools}>
          <IconButton
            size="small"
            icon={ArrowDownToLine}
            label="Follow the end"
            aria-pressed={following}
            onClick={() => setFollowing(!following)}
          />
          <IconButton
            size="small"
            icon={WrapText}
            label="Wrap lines"
            aria-pressed={wrap}
            onClick={() => setWrap(!wrap)}
          />
          <CopyButton label="Copy the log" text={shown.join("\n")} />
        </div>
      )}
    </div>
  );
}
