import { formatDuration } from "../lib/format";
import { useNow } from "../lib/useNow";

/** The time since then, counting up in seconds. */
export function Elapsed({ since }: { since: number }) {
  const seconds = Math.round((useNow() - since) / 1000);
  // A screen reader would otherwise read out each second.
  return <span aria-live="off">{seconds > 0 ? formatDuration(seconds * 1000) : "0 s"}</span>;
}
