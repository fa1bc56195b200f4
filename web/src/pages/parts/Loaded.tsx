import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { formatClock } from "../../lib/format";
import { isFinal } from "../../lib/queries";
import { useFailure } from "../../lib/useFailure";
import { ErrorState, LoadingState, Notice } from "../../ui";

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  /** For a part of a page that itself says when it is out of date. */
  quiet?: boolean;
  children: (data: T) => ReactNode;
}

/** Shows a query's data. While the gateway is away that stays, with a warning of its age. */
export function Loaded<T>({ query, quiet = false, children }: LoadedProps<T>) {
  const error = useFailure(query);
  if (error && (query.data === undefined || isFinal(error))) {
    return <ErrorState error={error} onRetry={() => void query.refetch()} />;
  }
  if (query.data === undefined) return <LoadingState />;
  return (
    <>
      {error && !quiet && (
        <Notice tone="warning" title={error.message}>
          This is how things stood at {formatClock(query.dataUpdatedAt)}. Trying again…
        </Notice>
      )}
      {children(query.data)}
    </>
  );
}

export function Unanswered({ gateways }: { gateways: readonly string[] }) {
  if (gateways.length === 0) return null;
  return (
    <Notice tone="warning" title="This is incomplete">
      No answer from {gateways.join(", ")}.
    </Notice>
  );
}
