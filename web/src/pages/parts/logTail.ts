import type { LogChunk } from "../../api";

export type ReadLog = (from: number | undefined, signal: AbortSignal) => Promise<LogChunk>;

/** The end of a log, as far as it has been read. */
export interface LogTail extends LogChunk {
  /** How many lines were read and have been dropped since. */
  omitted: number;
}

/** Returns `tail` with what has been logged since, keeping at most `limit` lines. */
export function extended(tail: LogTail | undefined, chunk: LogChunk, limit: number): LogTail {
  const lines = [...(tail?.lines ?? []), ...chunk.lines];
  const excess = Math.max(0, lines.length - limit);
  return {
    lines: lines.slice(excess),
    omitted: (tail?.omitted ?? 0) + excess,
    next: chunk.next,
    // Without progress, asking again at once would spin.
    more: chunk.more && chunk.next !== tail?.next,
  };
}
